#!/usr/bin/env bash
# Installs the Debian package in a fresh Debian 12 root and, under a real systemd, loads a delivery, kills daemons and
# restarts the master beside a running job. Needs root, cgroup v2 and the right to make namespaces.
# Usage: sudo scripts/test-package.sh PACKAGE.deb
set -euo pipefail

# Runs as the first process of new namespaces, and becomes systemd.
if [[ ${1:-} == --boot ]]; then
  cd "$2"
  mount --bind . .
  cd "$2"
  mount -t proc proc proc
  mount -o bind,ro proc/sys proc/sys
  mount -t sysfs -o ro sysfs sys
  mount -t cgroup2 none sys/fs/cgroup
  mount -t tmpfs -o mode=755 none run
  mount -t tmpfs -o mode=755 none dev
  for device in null zero full random urandom tty; do
    touch "dev/$device"
    mount --bind "/dev/$device" "dev/$device"
  done
  mkdir dev/pts dev/shm
  mount -t devpts -o newinstance,ptmxmode=666 none dev/pts
  ln -s pts/ptmx dev/ptmx
  pivot_root . mnt
  umount -l /mnt
  mount --make-rshared /
  exec env -i container=other setpriv \
    --bounding-set=-sys_module,-sys_time,-sys_boot,-sys_rawio,-mknod,-audit_control,-audit_read,-syslog \
    /lib/systemd/systemd --unit=multi-user.target
fi

package=$(realpath "${1:?the package}")
self=$(realpath "$0")
"$(dirname "$self")/install-packages.sh" package
work=$(mktemp -d)
root=$work/root
cgroup=$work/cgroup/etlauto-test-$$
launcher=

finish() {
  if [[ -n $launcher ]]; then kill -9 "$launcher"; fi
  if [[ -d $cgroup ]]; then
    timeout 30 sh -c "until grep -q 'populated 0' '$cgroup/cgroup.events'; do sleep 0.1; done"
    find "$cgroup" -depth -type d -delete
  fi
  if mountpoint -q "$work/cgroup"; then umount "$work/cgroup"; fi
  rm -rf --one-file-system "$work"
}
trap finish EXIT

debootstrap --variant=minbase --include=systemd,dbus bookworm "$root" >/dev/null
cp "$package" "$root/root/etlauto.deb"
chroot "$root" sh -ec 'apt-get update; DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /root/etlauto.deb' >/dev/null
# No units that would touch the host's devices or mounts.
for target in sysinit basic; do printf '[Unit]\nDefaultDependencies=no\nWants=dbus.socket systemd-journald.service\n' >"$root/etc/systemd/system/$target.target"; done
rm -rf "$root"/{lib,etc}/systemd/system/{sysinit,sockets,timers,local-fs,getty}.target.wants "$root"/lib/systemd/system/multi-user.target.wants
chroot "$root" systemctl mask --quiet systemd-remount-fs.service systemd-journald-audit.socket

mkdir "$work/cgroup"
mount -t cgroup2 none "$work/cgroup"
mkdir "$cgroup"
(
  echo "$BASHPID" >"$cgroup/cgroup.procs"
  exec unshare -C -m -n -u -i -p --fork --kill-child "$self" --boot "$root"
) &
launcher=$!
disown
timeout 30 sh -c "until init=\$(pgrep -P $launcher -x systemd) && [ -S /proc/\$init/root/run/systemd/private ]; do sleep 0.1; done"

nsenter -t "$(pgrep -P "$launcher")" -a env -i PATH=/usr/sbin:/usr/bin AUTO_HOME=/var/lib/etlauto bash -euo pipefail <<'SCRIPT'
trap 'echo "FAILED: $BASH_COMMAND"; journalctl -n 40 --no-pager' ERR
await() { timeout 60 sh -c "until $1; do sleep 0.1; done"; }
cd /root
etlctl ping --timeout 60
systemd-analyze verify --man=no --recursive-errors=no /lib/systemd/system/etl*.service
[[ $(stat -c %U "/proc/$(systemctl show -P MainPID etlmaster)") == etlauto ]]

etlctl sql "CREATE TABLE t (id INTEGER)"
cat >jobs.json <<'JOBS'
{"system": "T", "jobs": [
  {"name": "LOAD", "source": "S", "steps": [{"plugin": "load", "table": "t"}]},
  {"name": "SLOW", "steps": [{"command": ["sh", "-c", "mkdir tmp/d && chmod 2750 tmp/d && touch began; until [ -e go ]; do sleep 0.1; done"]}]}]}
JOBS
etlctl apply jobs.json
etlctl run T.SLOW --date 2024-06-01
await "[ -e $AUTO_HOME/began ]"

day=0
for daemon in etlmaster etlrecv etlagent etlclean; do
  pid=$(systemctl show -P MainPID $daemon)
  kill -9 "$pid"
  echo $((++day)) >"$day.dat"
  etlctl send S "$day.dat" --date "2024-06-0$day"
  etlctl wait T.LOAD --date "2024-06-0$day" --timeout 60
  await "systemctl is-active --quiet $daemon && [ \$(systemctl show -P MainPID $daemon) != $pid ]"
done
[[ $(etlctl sql "SELECT group_concat(id) FROM t") == 1,2,3,4 ]]

# A sender can deliver and do nothing else. A viewer can look and change nothing.
useradd -G etlauto-senders sender
useradd -G etlauto viewer
as() { setpriv --reuid "$1" --regid "$1" --init-groups "${@:2}"; }
as sender sh -ec "cd /tmp; umask 077; echo 5 >5.dat; etlctl send S 5.dat --date 2024-06-05"
etlctl wait T.LOAD --date 2024-06-05 --timeout 60
for part in APP DATA/complete LOG etc plugins var var/store.db var/warehouse.db; do
  as sender test ! -r "$AUTO_HOME/$part"
  as viewer test -r "$AUTO_HOME/$part" -a ! -w "$AUTO_HOME/$part"
done

systemctl restart etlauto.target etlmaster.service
touch "$AUTO_HOME/go"
etlctl wait T.SLOW --date 2024-06-01 --timeout 60
etlctl status T.SLOW --json | grep -q '"attempt": 1'
etlctl ping --timeout 60
etlctl doctor

pid=$(systemctl show -P MainPID etlmaster)
fed=$(systemctl show -P WatchdogTimestampMonotonic etlmaster)
await "[ \$(systemctl show -P WatchdogTimestampMonotonic etlmaster) != $fed ]"
[[ $(systemctl show -P MainPID etlmaster) == "$pid" ]]

dpkg --purge etlauto
await "! systemctl is-active --quiet etlmaster"
[[ -s $AUTO_HOME/var/store.db ]]
echo "the package passed"
SCRIPT
