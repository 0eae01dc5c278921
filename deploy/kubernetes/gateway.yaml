# The gateway, after sandboxes.yaml. Put your registry in place of REGISTRY.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: deckhand
  namespace: deckhand
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 20Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: deckhand
  namespace: deckhand
spec:
  # The store admits one process, so the old pod must end before the new one starts.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: deckhand
  template:
    metadata:
      labels:
        app.kubernetes.io/name: deckhand
    spec:
      serviceAccountName: deckhand
      # They would add variables that begin with DECKHAND_.
      enableServiceLinks: false
      # Deckhand finishes or parks its work, and exits, within 20 s of SIGTERM.
      terminationGracePeriodSeconds: 25
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: gateway
          image: REGISTRY/deckhand:1
          args: [serve]
          # The model, the platforms' tokens, and any other setting. Those under env win.
          envFrom:
            - secretRef:
                name: deckhand
          env:
            - { name: DECKHAND_SANDBOX, value: kubernetes }
            - { name: DECKHAND_IMAGE, value: "REGISTRY/deckhand-sandbox:1" }
            - { name: DECKHAND_DATA_DIR, value: /data/deckhand }
            - { name: DECKHAND_LISTEN, value: ":8080" }
          ports:
            - { name: http, containerPort: 8080 }
          # Not /healthz: an outage of a platform or the API server fails that, while pages still work and no restart helps.
          startupProbe:
            httpGet: { path: /livez, port: http }
            periodSeconds: 2
            timeoutSeconds: 10
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /livez, port: http }
            periodSeconds: 30
            timeoutSeconds: 10
            failureThreshold: 4
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: deckhand
        - name: tmp
          emptyDir: {}
---
# For an Ingress, if people are to open task pages and published work.
apiVersion: v1
kind: Service
metadata:
  name: deckhand
  namespace: deckhand
spec:
  selector:
    app.kubernetes.io/name: deckhand
  ports:
    - { name: http, port: 80, targetPort: http }
