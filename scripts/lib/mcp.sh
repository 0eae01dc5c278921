# Installs the reference MCP server, which the tests run, and Node for it.

mcp_server_version=2026.8.31
# Its dependencies are taken as they were on this day, so that they are pinned too.
mcp_server_date=2026-12-20

node_works() { have npm && node -e 'process.exit(parseInt(process.versions.node) >= 20 ? 0 : 1)' 2>/dev/null; }

ensure_node() {
	! node_works || return 0
	export PATH="$cache/node/bin:$PATH"
	node_works || conda_install node nodejs=22 || apt_install nodejs npm
	node_works || die "Install Node.js 20 or later, with npm, then try again."
}

ensure_mcp_server() {
	local dir=.tools/server-everything
	ensure_node
	[ "$(cat "$dir/version" 2>/dev/null)" != "$mcp_server_version" ] || return 0
	say "Installing the reference MCP server into $dir..."
	rm -rf "$dir" && mkdir -p "$dir"
	npm install --prefix "$dir" --before "$mcp_server_date" --ignore-scripts --no-audit --no-fund --loglevel error \
		"@modelcontextprotocol/server-everything@$mcp_server_version" >&2 || die "Could not install the reference MCP server."
	echo "$mcp_server_version" >"$dir/version"
}
