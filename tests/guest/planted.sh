#!/bin/sh
# What the cases of planted.py use, in a guest of eight CPUs whose SMT siblings are 0-1, 2-3 and so on.
cgroups=/sys/fs/cgroup
echo '+cpu +cpuset' >$cgroups/cgroup.subtree_control
ip link set lo up

# One program under several names, so that a culprit can be told from a victim.
for name in service hog poller intruder; do
	cp "$(which load)" /usr/local/bin/$name
done

# inside CGROUP COMMAND...
cat >/usr/local/bin/inside <<'END'
#!/bin/sh
echo $$ >"/sys/fs/cgroup/$1/cgroup.procs"
shift
exec "$@"
END
chmod +x /usr/local/bin/inside

group() { # a name, and then pairs of a file and its value
	dir=$cgroups/$1
	shift
	mkdir "$dir"
	while [ $# -gt 0 ]; do
		echo "$2" >"$dir/$1"
		shift 2
	done
}

partition() { # a name, its CPUs and its kind
	group "$1" cpuset.cpus "$2" cpuset.cpus.partition "$3"
}

rec() { # record's arguments
	schedstats record -q -o "$case.data" "$@"
}

watch() { # the same, once what is in the background has started
	sleep 0.7
	rec -d 3 "$@"
}

begin() {
	case=$1
}

end() {
	killall -9 service hog poller intruder 2>/dev/null
	wait
	sleep 0.3
	find $cgroups -mindepth 1 -depth -type d -exec rmdir {} \;
	sleep 0.3
}

sleep 2
