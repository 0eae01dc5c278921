# Puts a Go that can build this module on PATH.

go_version=1.26.8
go_dir=$cache/go$go_version

# Listing the module fails when go.mod asks for a newer Go than can be had.
go_works() { have go && go list -m >/dev/null 2>&1; }

ensure_go() {
	! go_works || return 0
	unset GOROOT
	if [ ! -x "$go_dir/bin/go" ]; then
		download_go || conda_install "go$go_version" "go-nocgo=${go_version%.*}" ||
			die "Install Go ${go_version%.*} or later (https://go.dev/doc/install), then try again."
	fi
	export PATH="$go_dir/bin:$PATH"
}

# A debugger's tables take a fifth of the compiler's time. Stack traces and profiles do without them.
go_flags='-trimpath -gcflags=all=-dwarf=false'

# compile_like_a_release gives later go commands the settings of build_deckhand,
# so that they share its cache and the dependencies are compiled only once.
compile_like_a_release() {
	GOFLAGS="$(go env GOFLAGS) $go_flags"
	export GOFLAGS CGO_ENABLED=0
}

describe_version() { git describe --tags --always --dirty 2>/dev/null || echo dev; }

# build_deckhand FILE [LINKER_FLAG...]
build_deckhand() {
	GOFLAGS="$(go env GOFLAGS) $go_flags" CGO_ENABLED=0 go build -ldflags "-w -X main.version=$(describe_version) ${*:2}" -o "$1" ./cmd/deckhand
}

download_go() {
	local arch archive url want got
	case $(uname -m) in
	x86_64) arch=amd64 ;;
	aarch64 | arm64) arch=arm64 ;;
	*) return 1 ;;
	esac
	archive=go$go_version.$(uname -s | tr '[:upper:]' '[:lower:]')-$arch.tar.gz
	url=https://dl.google.com/go/$archive
	need curl curl ca-certificates
	say "Downloading Go $go_version into $go_dir..."
	want=$(curl --fail --silent --show-error --location --connect-timeout 15 "$url.sha256") || return 1
	download "$url" "$cache/$archive" || return 1
	got=$(sha256 - <"$cache/$archive")
	if [ "${got%% *}" != "$want" ]; then
		rm "$cache/$archive"
		die "The download of Go does not match its checksum. Try again."
	fi
	tar -xzf "$cache/$archive" -C "$cache" && mv "$cache/go" "$go_dir" && rm "$cache/$archive"
}
