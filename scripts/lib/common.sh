# What every script needs: messages, questions, settings and installs. Like the
# rest of scripts/, it runs from the checkout's root and suits macOS's bash 3.2.
set -euo pipefail

# Big downloads live outside the checkout, so that a second clone reuses them.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/deckhand

# Decided now, as set-up later runs without stdin. Someone who pipes a task in
# is still there to ask; a job with /dev/null for stdin is not.
terminal=
if [ -t 0 ] || { [ -t 2 ] && [ ! -c /dev/stdin ]; }; then
	if (: </dev/tty) 2>/dev/null; then terminal=yes; fi
fi

say() { printf '%s\n' "$@" >&2; }
die() { say "$@" && exit 1; }
have() { command -v "$1" >/dev/null; }
sha256() { if have sha256sum; then sha256sum "$@"; else shasum -a 256 "$@"; fi; }
has_terminal() { [ -n "$terminal" ]; }
is_root() { [ "$(id -u)" = 0 ]; }
is_debian() { [ "$(uname -s)" = Linux ] && have apt-get && have dpkg; }

# ask PROMPT [-s] prints the line that was typed; -s hides the typing.
ask() {
	local answer
	printf '%s ' "$1" >/dev/tty
	shift
	read -r "$@" answer </dev/tty || die "" "Cancelled."
	[ $# = 0 ] || echo >/dev/tty
	printf '%s' "$answer"
}

confirm() {
	local answer
	while :; do
		answer=$(ask "$1 [Y/n]") || exit
		case $answer in
		'' | [Yy] | [Yy]es) return 0 ;;
		[Nn] | [Nn]o) return 1 ;;
		esac
	done
}

# permit QUESTION guards a system-wide change. Only root goes ahead unasked,
# and only with no terminal.
permit() {
	if has_terminal; then confirm "$1"; else is_root; fi
}

as_root() {
	if is_root; then
		"$@"
	else
		have sudo || die "This step needs root, and sudo is missing: $*"
		sudo "$@"
	fi
}

apt_install() {
	is_debian || die "Install these, then try again: $*"
	permit "Install $* system-wide with apt-get?" ||
		die "Nothing was installed. To go on, run: sudo apt-get install $*"
	say "Installing $*..."
	# One broken source should not block packages from the others.
	as_root apt-get update -qq >&2 || say "apt-get update failed; trying with the lists at hand."
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2 ||
		die "Could not install $*."
}

# need COMMAND PACKAGE... installs the packages if the command is missing.
need() { have "$1" || apt_install "${@:2}"; }

# conda_install NAME SPEC puts a conda-forge package in $cache/NAME.
conda_install() {
	have micromamba || return 1
	say "Getting ${2%%=*} from conda-forge..."
	micromamba create --yes --quiet --prefix "$cache/$1" --override-channels --channel conda-forge "$2" >&2
}

# download URL FILE resumes a partial download, and never leaves one under FILE's name.
download() {
	local progress=--silent
	[ ! -t 2 ] || progress=--progress-bar
	[ ! -e "$2" ] || return 0
	mkdir -p "$(dirname "$2")"
	curl --fail --location --show-error "$progress" --connect-timeout 15 --continue-at - --output "$2.part" "$1" &&
		mv "$2.part" "$2"
}

# setting NAME prints a variable from the environment, else from ./.env, which
# is data and so is never sourced.
setting() {
	if [ -n "${!1:-}" ]; then
		printf '%s\n' "${!1}"
	elif [ -f .env ]; then
		tr -d '\r' <.env | sed -nE "s/^[[:space:]]*(export[[:space:]]+)?$1[[:space:]]*=//p" | tail -n 1 |
			sed -E -e "s/^[[:space:]]*'([^']*)'.*/\1/" -e t -e 's/^[[:space:]]*"([^"]*)".*/\1/' -e t \
				-e 's/[[:space:]]+#.*//' -e 's/^[[:space:]]+|[[:space:]]+$//g'
	fi
}

on_kubernetes() { [ "$(setting DECKHAND_SANDBOX)" = kubernetes ]; }

# save_setting NAME VALUE exports a variable and replaces its line in ./.env.
save_setting() {
	local others
	(umask 077 && touch .env)
	chmod 600 .env
	others=$(sed -E "/^[[:space:]]*(export[[:space:]]+)?$1[[:space:]]*=/d" .env)
	printf "%s%s='%s'\n" "${others:+$others$'\n'}" "$1" "$2" >.env
	export "$1=$2"
}
