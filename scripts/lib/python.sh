# Installs pinned Python tools under .tools/.

venv=.tools/python

# python_tools NAME==VERSION... makes their commands available in $venv/bin.
python_tools() {
	if [ ! -x "$venv/bin/pip" ]; then
		python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
		python3 -m venv --clear "$venv"
	fi
	pip_install "$@"
}

pip_install() { "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --only-binary :all: "$@" >&2; }
