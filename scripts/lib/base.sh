# Makes sure that the engine has a base for the sandbox image.

default_base=debian:trixie-slim
local_base=deckhand-base:trixie

has_image() { docker image inspect "$1" >/dev/null 2>&1; }

# find_base uses what is there, and downloads nothing.
find_base() {
	if [ -n "$(setting DECKHAND_BASE_IMAGE)" ]; then
		DECKHAND_BASE_IMAGE=$(setting DECKHAND_BASE_IMAGE)
		export DECKHAND_BASE_IMAGE
		return
	fi
	# A ready image needs no base. On Kubernetes that setting names a copy of the one to be built.
	if [ -n "$(setting DECKHAND_IMAGE)" ] && ! on_kubernetes; then return 0; fi
	# With no client to look with, deckhand pulls the default itself.
	if ! have docker || has_image "$default_base"; then return 0; fi
	has_image "$local_base" && export DECKHAND_BASE_IMAGE=$local_base
}

ensure_base() {
	! find_base || return 0
	say "Pulling $default_base..."
	! docker pull "$default_base" || return 0
	is_debian || die "Could not pull $default_base. Set DECKHAND_BASE_IMAGE to a Debian 13 image that the engine can get."
	if ! have mmdebstrap || [ ! -e /usr/share/keyrings/debian-archive-keyring.gpg ]; then
		apt_install mmdebstrap debian-archive-keyring
	fi
	say "Could not pull $default_base, so building $local_base from Debian's packages..."
	# Through a file, since a pipe would import half an archive if the build failed.
	base_archive=$(mktemp)
	on_exit remove_base_archive
	as_root mmdebstrap --variant=minbase trixie - >"$base_archive"
	docker import "$base_archive" "$local_base"
	remove_base_archive
	export DECKHAND_BASE_IMAGE=$local_base
}

remove_base_archive() { rm -f "$base_archive"; }
