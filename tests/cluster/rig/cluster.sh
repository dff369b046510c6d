#!/bin/bash
# A Slurm controller and two nodes, n1 and n2, each with a network of its own. The partition "closed" starts no job.
#
#   cluster.sh FOLDER make | controller [OPTION] | node NAME
#
# It changes mounts and networks, and the controller listens on every address, so it runs only in the tests' namespaces.
set -euo pipefail

folder=$1 action=$2
if [ "$(readlink /proc/self/ns/net)" = "${ETL_OUTER_NETWORK:?only the cluster tests run this}" ]; then
  echo "not in a network namespace of its own" >&2
  exit 1
fi

make_network() {
  [ ! -d /sys/fs/cgroup ] || mount -t tmpfs -o ro none /sys/fs/cgroup
  mount -t tmpfs none /run
  hostname ctl
  printf '127.0.0.1 localhost\n10.77.0.1 ctl\n10.77.0.11 n1\n10.77.0.12 n2\n' >/run/hosts
  mount --bind /run/hosts /etc/hosts
  ip link set lo up
  ip link add br0 address 02:00:00:00:00:01 type bridge
  ip addr add 10.77.0.1/24 dev br0
  ip link set br0 up
  for i in 1 2; do
    ip netns add "n$i"
    ip link add "to-n$i" type veth peer name eth0 netns "n$i"
    ip link set "to-n$i" master br0 up
    ip -n "n$i" addr add "10.77.0.1$i/24" dev eth0
    ip -n "n$i" link set eth0 up
    ip -n "n$i" link set lo up
  done
}

configure() {
  mkdir "$folder/state" "$folder/n1" "$folder/n2"
  echo CgroupPlugin=cgroup/v1 >"$folder/cgroup.conf"
  cat >"$folder/slurm.conf" <<CONF
ClusterName=test
SlurmctldHost=ctl
SlurmUser=root
AuthType=auth/munge
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/%n
SlurmctldPidFile=$folder/controller.pid
SlurmdPidFile=$folder/%n.pid
SlurmctldLogFile=$folder/controller.log
SlurmdLogFile=$folder/%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SlurmdTimeout=10
MessageTimeout=5
KillWait=10
ReturnToService=2
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
NodeName=n[1-2] CPUs=4 RealMemory=1000
PartitionName=etl Nodes=ALL Default=YES State=UP
PartitionName=closed Nodes=ALL State=DOWN
CONF
}

case $action in
  make)
    make_network
    configure
    mkdir -m 755 /run/munge
    mungekey -c -k /run/munge/key
    munged --key-file=/run/munge/key --log-file=/run/munge/log --seed-file=/run/munge/seed --pid-file=/run/munge/pid
    ;;
  controller)
    exec slurmctld -D "${@:3}"
    ;;
  node)
    exec nsenter --net="/run/netns/$3" unshare --mount slurmd -D -b -c -N "$3"
    ;;
esac
