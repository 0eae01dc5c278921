# Installs PostgreSQL's programs, with which the tests start a server of their own.

postgres_is_installed() { have initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; }

no_cluster=/etc/postgresql-common/createcluster.d/deckhand.conf
allow_clusters() { as_root rm -f "$no_cluster"; }

ensure_postgres() {
	[ ! -d "$cache/postgresql" ] || export PATH="$PATH:$cache/postgresql/bin"
	! postgres_is_installed || return 0
	if ! is_debian; then
		conda_install postgresql postgresql || die "Install PostgreSQL, with initdb on the PATH, then try again."
		export PATH="$PATH:$cache/postgresql/bin"
		return
	fi
	permit "Install PostgreSQL system-wide with apt-get? No server will be left running." ||
		die "Nothing was installed. To go on, run: sudo apt-get install postgresql"
	# Debian's package would otherwise make a database and start a server for it.
	as_root mkdir -p "$(dirname "$no_cluster")"
	echo 'create_main_cluster = false' | as_root tee "$no_cluster" >/dev/null
	(trap allow_clusters EXIT && permit() { true; } && apt_install postgresql)
}
