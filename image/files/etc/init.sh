#!/bin/sh
# PID 1 of a sandbox. As a loop it reaps orphans and outlives `pkill sleep` and
# `kill -9 -1`, either of which would stop a container under Docker's own init.
trap 'exit 0' TERM
cp -r /opt/deckhand/matplotlib /tmp/.matplotlib # the font list, which takes seconds to make
while :; do
	sleep infinity &
	wait
done
