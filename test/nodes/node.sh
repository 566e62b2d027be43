# The first process of one node, in a folder that holds its settings. Usage: node.sh NAME [ADDRESS]
set -eu

hostname "$1"
for folder in /run /var/lib /var/log; do mount -t tmpfs tmpfs "$folder"; done
mount --make-rshared /
echo 1 >/proc/sys/net/ipv4/ip_forward

# Distributions keep the plugins in different places.
for plugins in "$NODES_CACHE/system/usr/lib/cni" /usr/lib/cni /usr/libexec/cni /opt/cni/bin; do
  [ -e "$plugins/host-local" ] && break
done
ln -s "$plugins" /run/cni-plugins

containerd --config containerd.toml >containerd.log 2>&1 &
containerd=$!
until [ -S /run/containerd/containerd.sock ]; do kill -0 "$containerd" && sleep 0.1 || exit 1; done
for image in "$NODES_CACHE"/images/*.tar; do ctr --namespace k8s.io images import --snapshotter native "$image"; done

# Without an address it stays a machine with a container runtime, which a test can join.
if [ $# -eq 1 ]; then touch booted && wait && exit; fi

kube-proxy --config kube-proxy.json >kube-proxy.log 2>&1 &
kubelet --config kubelet.json --kubeconfig kubelet.kubeconfig --node-ip "$2" --cert-dir /var/lib/kubelet/pki
