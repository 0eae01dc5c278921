#!/bin/bash
# Sourced by the gateway when a sandbox starts, with authorities (PEM), pip_index
# and npm_registry set, each perhaps to nothing. sshd_config points programs at
# the files made here, which are not in /tmp because a model may clear that.
set -e
here=/dev/shm/.deckhand
system=/etc/ssl/certs/ca-certificates.crt
mkdir -p "$here"
# Python puts the folder that pip installs to on its path only if it exists at start.
for python in /usr/local/lib/python3*; do
	mkdir -p ~/.local/lib/"${python##*/}"/site-packages || true
done

if [ -n "${pip_index:-}" ]; then
	host=${pip_index#*://}
	printf '[global]\nindex-url = %s\n' "$pip_index" >"$here/pip.conf"
	# pip passes over a plain HTTP index unless it is told to trust it.
	[[ $pip_index != http://* ]] || printf 'trusted-host = %s\n' "${host%%/*}" >>"$here/pip.conf"
fi
[ -z "${npm_registry:-}" ] || printf 'registry=%s\n' "$npm_registry" >"$here/npmrc"
# A lock file that named the gateway's mirror would work nowhere else.
[[ ${npm_registry:-} != *.deckhand.internal/* ]] || echo omit-lockfile-registry-resolved=true >>"$here/npmrc"

if [ -z "${authorities:-}" ]; then
	[ ! -L ~/.pki ] || rm -f ~/.pki || true
	exec ln -sf "$system" "$here/ca.crt"
fi
printf %s "$authorities" | cat - "$system" >"$here/ca.crt"

# Chromium reads only an NSS database in the home folder. It is linked from
# there, so that an authority which the operator drops does not stay trusted.
mkdir -p "$here/pki/nssdb" "$here/each"
certutil -N -d "sql:$here/pki/nssdb" --empty-password
printf %s "$authorities" | csplit -sz -n 4 -f "$here/each/" - '/BEGIN CERTIFICATE/' '{*}'
# The operator's file may be a whole bundle, and the public ones need no adding.
sha256sum "$here"/each/* /usr/share/ca-certificates/mozilla/* | sort | uniq -u -w 64 | grep -o "$here.*" |
	while read -r file; do
		certutil -A -d "sql:$here/pki/nssdb" -t CP,, -n "deckhand-${file##*/}" -a -i "$file"
	done
# A workspace that is full, or in the way, must not keep its sandbox from starting.
{ rm -rf ~/.pki && ln -s "$here/pki" ~/.pki; } || true
