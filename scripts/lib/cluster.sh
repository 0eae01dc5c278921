# Installs the parts of a Kubernetes node, and starts them. See scripts/cluster.

kubernetes_version=1.34
cluster_dir=${DECKHAND_CLUSTER_DIR:-/var/lib/deckhand-cluster}
# All but containerd's images is made anew for each run.
state=$cluster_dir/state
node_address=10.88.0.1
# With no kube-proxy, the node itself holds the address at which pods find the API server.
service_address=10.96.0.1

PATH=$cache/kubernetes/bin:$PATH:/usr/sbin:/sbin:$cache/containerd/usr/bin:$cache/runc/usr/sbin

# unpack_deb NAME puts a package's files in $cache/NAME. Installing it could start or replace a service.
unpack_deb() {
	[ ! -d "$cache/$1/usr" ] || return 0
	mkdir -p "$cache/$1"
	(cd "$cache/$1" && apt-get download "$1" >&2 && dpkg -x "$1"_*.deb . && rm "$1"_*.deb) ||
		die "Could not download Debian's $1. Run apt-get update, then try again."
}

install_cluster() {
	need ip iproute2
	need iptables iptables
	need openssl openssl
	have containerd || unpack_deb containerd
	have runc || unpack_deb runc
	unpack_deb containernetworking-plugins
	[ ! -x "$cache/kubernetes/bin/kubelet" ] || return 0
	have micromamba || die "The cluster's programs come from conda-forge. Install micromamba, then try again."
	say "Getting Kubernetes $kubernetes_version from conda-forge..."
	micromamba create --yes --quiet --prefix "$cache/kubernetes" --override-channels --channel conda-forge \
		etcd kubernetes-{server,node,client}="$kubernetes_version" >&2
}

# await WHAT COMMAND... repeats a command until it succeeds.
await() {
	local deadline=$((SECONDS + 180))
	until "${@:2}" >"$state/await.log" 2>&1; do
		((SECONDS < deadline)) || die "$(cat "$state/await.log")" "Gave up waiting for $1. The logs are in $state."
		sleep 0.5
	done
}

# daemon COMMAND... runs until the namespaces end.
daemon() { "$@" </dev/null >"$state/$1.log" 2>&1 3<&- & }

isolate() {
	local folder setting
	for folder in /run /var/log /var/lib/kubelet /var/lib/cni; do
		mkdir -p "$folder"
		mount -t tmpfs tmpfs "$folder"
	done
	mount --make-rshared /
	# The kubelet would set these for the whole machine, unless they seem to be set already.
	for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
		kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
		echo "${setting#*=}" >"/run/${setting//\//.}"
		mount --bind "/run/${setting//\//.}" "/proc/sys/${setting%=*}"
	done
	ip link set lo up
	ip address add "$service_address/32" dev lo
	# Left to itself a bridge changes its hardware address as pods come and go, which stalls the others.
	ip link add cni0 address 02:00:0a:58:00:01 type bridge
	ip address add "$node_address/24" dev cni0
	ip link set cni0 up
	# The bridge plugin enforces no policy. This stands in for one, at the address that the driver tries.
	ip rule add from "$service_address" to "$node_address/24" blackhole
	unset {HTTP,HTTPS,ALL}_PROXY {http,https,all}_proxy
}

# start_containerd IMAGE also has the image hold each pod's namespaces, as it does nothing but sleep.
start_containerd() {
	mkdir "$state/cni"
	cat >"$state/cni/bridge.conflist" <<-END
		{"cniVersion": "0.4.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "cni0", "isGateway": true,
		  "ipam": {"type": "host-local", "subnet": "${node_address%.*}.0/24", "routes": [{"dst": "0.0.0.0/0"}]}}]}
	END
	cat >"$state/containerd.toml" <<-END
		version = 2
		root = "$cluster_dir/containerd"
		disabled_plugins = ["io.containerd.internal.v1.opt"]
		[plugins."io.containerd.grpc.v1.cri"]
		sandbox_image = "$1"
		restrict_oom_score_adj = true
		disable_hugetlb_controller = true
		cni = { bin_dir = "$cache/containernetworking-plugins/usr/lib/cni", conf_dir = "$state/cni" }
	END
	daemon containerd --config "$state/containerd.toml"
	await containerd ctr version
}

# write_kubeconfig FILE TOKEN
write_kubeconfig() {
	cat >"$1" <<-END
		{"apiVersion": "v1", "kind": "Config", "current-context": "test",
		 "clusters": [{"name": "test", "cluster": {"server": "https://$node_address", "certificate-authority": "$state/server.crt"}}],
		 "users": [{"name": "test", "user": {"token": "$2"}}],
		 "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]}
	END
}

start_control_plane() {
	local token key=$state/server.key
	token=$(openssl rand -hex 16)
	echo "$token,admin,admin,system:masters" >"$state/tokens.csv"
	openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=deckhand-test -keyout "$key" -out "$state/server.crt" \
		-addext "subjectAltName=IP:$node_address,IP:$service_address" 2>/dev/null
	export KUBECONFIG=$state/admin.json KUBECACHEDIR=$state/kubectl
	write_kubeconfig "$KUBECONFIG" "$token"

	daemon etcd --data-dir /run/etcd
	daemon kube-apiserver --etcd-servers http://127.0.0.1:2379 --secure-port 443 --advertise-address "$node_address" \
		--tls-cert-file "$state/server.crt" --tls-private-key-file "$key" --token-auth-file "$state/tokens.csv" \
		--authorization-mode RBAC --service-cluster-ip-range "${service_address%.*}.0/24" \
		--service-account-issuer https://kubernetes.default.svc --service-account-key-file "$key" \
		--service-account-signing-key-file "$key" --kubelet-preferred-address-types InternalIP
	await "the API server" kubectl get --raw /readyz
	daemon kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0 \
		--root-ca-file "$state/server.crt" --service-account-private-key-file "$key" --flex-volume-plugin-dir /run/plugins
	daemon kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0
}

start_kubelet() {
	daemon kubelet --kubeconfig "$KUBECONFIG" --root-dir "$state/kubelet" --cert-dir "$state/kubelet/pki" \
		--hostname-override node --node-ip "$node_address" --fail-swap-on=false --protect-kernel-defaults \
		--cgroups-per-qos=false --enforce-node-allocatable= --eviction-hard= --image-gc-high-threshold 100 \
		--make-iptables-util-chains=false --volume-plugin-dir /run/plugins
	await "the node" kubectl wait --for condition=Ready node/node
}

# There is no provisioner, so claims draw on a stock of folders, each used once.
make_volumes() {
	local n
	{
		echo '{"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "provisioner": "kubernetes.io/no-provisioner",
			"metadata": {"name": "local", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}}'
		for n in $(seq 80); do
			mkdir -p "$state/volumes/$n"
			echo '{"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "local-'"$n"'"}, "spec": {
				"storageClassName": "local", "capacity": {"storage": "100Gi"}, "accessModes": ["ReadWriteOnce"],
				"local": {"path": "'"$state/volumes/$n"'"}, "nodeAffinity": {"required": {"nodeSelectorTerms": [
				{"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "Exists"}]}]}}}}'
		done
	} | kubectl create --validate=false -f - >/dev/null
}
