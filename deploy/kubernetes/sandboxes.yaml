# Where sandboxes run, and the account that may run them. See docs/kubernetes.md.
apiVersion: v1
kind: Namespace
metadata:
  name: deckhand-sandboxes
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# A sandbox needs no network: the gateway reaches it through the API server.
# The network plugin must enforce this: the gateway runs no code in a pod that can connect.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-all
  namespace: deckhand-sandboxes
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
# The gateway's secrets stay in a namespace where it cannot make pods.
apiVersion: v1
kind: Namespace
metadata:
  name: deckhand
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: deckhand
  namespace: deckhand
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: deckhand
  namespace: deckhand-sandboxes
rules:
  - apiGroups: [""]
    resources: [pods, persistentvolumeclaims]
    verbs: [create, get, list, watch, delete]
  # Over WebSocket an exec is a get, and over SPDY a create.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [create, get]
  # To say why a pod has not started.
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: deckhand
  namespace: deckhand-sandboxes
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: deckhand
subjects:
  - kind: ServiceAccount
    name: deckhand
    namespace: deckhand
