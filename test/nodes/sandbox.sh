# The first process of the sandbox. Usage: sandbox.sh CACHE COMMAND...
set -eu

export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

# A root folder in memory, which shows the machine's system folders and the repository, and nobody's home.
new=/run
mount -t tmpfs -o mode=755 tmpfs "$new"
for folder in /bin /dev /etc /lib* /opt /proc /sbin /sys /usr; do
  [ -d "$folder" ] || continue
  mkdir "$new$folder"
  mount --rbind "$folder" "$new$folder"
done
mkdir -p "$new/repository" "$new/run" "$new/tmp" "$new/var/lib" "$new/var/log" "$new/old"
ln -s /run "$new/var/run"
# The folders above the repository may be closed to us, so it is mounted from within.
mount --no-canonicalize --rbind . "$new/repository"
pivot_root "$new" "$new/old"
cd /repository
umount --lazy /old

export NODES_CACHE="/repository/$1" HOME=/tmp
shift
system="$NODES_CACHE/system"
export KUBEBUILDER_ASSETS="$NODES_CACHE/bin"
export PATH="$NODES_CACHE/bin:$system/usr/sbin:$system/usr/bin:$system/sbin:$system/bin:$PATH"
export LD_LIBRARY_PATH="$system/usr/lib/$(uname -m)-linux-gnu:$system/lib/$(uname -m)-linux-gnu"

ip link set lo up
# Not `exec`: the first process has to collect the orphans.
"$@"
