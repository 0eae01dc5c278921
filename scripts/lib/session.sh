# Runs a program after set-up, and afterwards stops what set-up started.

cleanups=

# on_exit FUNCTION runs it when the script ends, however it ends, newest first.
on_exit() { cleanups="$1 $cleanups"; }

clean_up() {
	local cleanup
	trap '' INT TERM HUP
	for cleanup in $cleanups; do "$cleanup" || true; done
}
trap clean_up EXIT

# foreground COMMAND... returns the command's status. Ctrl-C reaches it from the
# terminal and is its own business: the script waits for as long as it lives.
# It is a background job only because bash runs no trap during a foreground one.
foreground() {
	local child status signalled=yes
	(trap - INT QUIT && exec "$@") <&0 &
	child=$!
	trap 'signalled=yes' INT
	trap 'signalled=yes; kill -TERM "$child" 2>/dev/null || true' TERM HUP
	while [ -n "$signalled" ]; do
		signalled='' status=0
		wait "$child" || status=$?
	done
	trap - INT TERM HUP
	return "$status"
}
