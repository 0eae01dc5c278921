# Finds a Docker engine, or starts a private one, and exports DOCKER_HOST.

engine_dir=${DECKHAND_ENGINE_DIR:-/var/lib/deckhand-engine}
private_host=unix://$engine_dir/docker.sock

named_host() {
	local host
	host=$(setting DOCKER_HOST)
	[ -n "$host" ] || host=$(docker context inspect --format '{{.Endpoints.docker.Host}}' 2>/dev/null) || true
	echo "${host:-unix:///var/run/docker.sock}"
}

# The client is optional, since deckhand speaks the engine's API itself.
engine_answers() {
	local curl=(curl --fail --silent --noproxy '*' --max-time 20)
	case $1 in
	unix://*) "${curl[@]}" --unix-socket "${1#unix://}" http://docker/_ping ;;
	*) if have docker; then docker version; else "${curl[@]}" "http://${1#tcp://}/_ping"; fi ;;
	esac >/dev/null 2>&1
}

use_named_engine() {
	local host
	host=$(named_host)
	[ "$host" != "$private_host" ] || return 1
	# Without an export the active context, and its TLS settings, stay in force.
	[ -z "$(setting DOCKER_HOST)" ] || export DOCKER_HOST=$host
	engine_answers "$host" && return
	if [ -S "${host#unix://}" ] && [ ! -w "${host#unix://}" ]; then
		say "You may not use the Docker engine at $host. Joining the group that owns the socket allows it."
	elif [ -n "${DOCKER_HOST:-}" ]; then
		say "The Docker engine at $host does not answer."
	fi
	return 1
}

# Every user of the private engine holds a shared lock on its folder, and
# scripts/engine stops it once there is none. An engine that someone else
# started there has no such keeper, so it stays.
use_private_engine() {
	[ -d "$engine_dir" ] && have flock || return 1
	exec 9<"$engine_dir"
	flock --shared 9
	on_exit leave_private_engine
	engine_answers "$private_host" || start_private_engine
	export DOCKER_HOST=$private_host
}

leave_private_engine() {
	flock --unlock 9
	# If we were the last, the keeper takes the lock now and holds it until the engine is gone.
	sleep 0.3
	flock --shared --timeout 60 "$engine_dir" true
}

start_private_engine() {
	say "Starting a private Docker engine in $engine_dir..."
	as_root scripts/engine "$engine_dir" "$(id -u)" 9<&- || exit
	for _ in $(seq 240); do
		! engine_answers "$private_host" || return 0
		# Free means that the keeper has given up.
		! flock --shared --nonblock "$engine_dir/keeper.lock" true || break
		sleep 0.25
	done
	tail -n 10 "$engine_dir/engine.log" >&2
	die "The engine did not start. Its log is $engine_dir/engine.log."
}

have_dockerd() { PATH=$PATH:/usr/sbin:/sbin have dockerd; }

# find_engine uses what is there, and installs nothing.
find_engine() { use_named_engine || { have_dockerd && use_private_engine; }; }

ensure_engine() {
	need curl curl ca-certificates
	! find_engine || return 0
	is_debian || die "Deckhand needs a running Docker engine. Install and start one, then try again:" \
		"  macOS: Docker Desktop, OrbStack or Colima" \
		"  Linux: https://docs.docker.com/engine/install/" \
		"or set DOCKER_HOST to an engine elsewhere."
	if ! have_dockerd; then
		# Where the kernel has AppArmor on, the engine runs nothing without its tools.
		if grep -qs Y /sys/module/apparmor/parameters/enabled; then
			apt_install docker.io apparmor
		else
			apt_install docker.io
		fi
		# Since Debian 13 the client is a package of its own.
		need docker docker-cli
		# Where there is an init system, the package has started the machine's engine.
		! use_named_engine || return 0
	fi
	if [ ! -d "$engine_dir" ]; then
		permit "No Docker engine answers. Run a private one, as root, in $engine_dir?" ||
			die "Start Docker, or set DOCKER_HOST to an engine that you may use, then try again."
		as_root install -d -m 755 "$engine_dir"
	fi
	use_private_engine || die "A private engine needs flock, from util-linux."
}
