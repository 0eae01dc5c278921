# Gets Ollama and a small model for it, and serves that until the script ends.

# Calls tools, sees images and fits in 8 GB of memory.
library_model=qwen3.5:4b
fallback_repo=HuggingFaceTB/SmolLM2-1.7B-Instruct
# Our own copies, since the OpenAI API cannot raise Ollama's default window of 4k.
small_model=deckhand-qwen3.5:4b
# A new Modelfile needs a new tag, or the model made from the old one is used.
fallback_model=deckhand-smollm2:1.7b-v3

PATH=$PATH:$cache/ollama/bin

# The server in use: at first, where the user's own would be.
ollama_url=${OLLAMA_HOST:-127.0.0.1}
[[ $ollama_url == *://* ]] || [[ $ollama_url =~ :[0-9]+$ ]] || ollama_url=$ollama_url:11434
[[ $ollama_url == *://* ]] || ollama_url=http://$ollama_url
ollama_url=${ollama_url%/}

get_local() { curl --fail --silent --noproxy '*' --max-time 10 "$@"; }
ollama_answers() { [[ $(get_local "$ollama_url/api/version") == *'"version"'* ]]; }
ollama_models() { get_local "$ollama_url/v1/models" | grep -o '"id":"[^"]*"' | cut -d '"' -f 4 || true; }
ollama_has() { grep -qxF -e "$1" -e "$1:latest" <<<"$(ollama_models)"; }

# The client draws progress bars even into a file, so there only an error is kept.
ollama_client() {
	if [ -t 2 ]; then
		OLLAMA_HOST=$ollama_url ollama "$@"
	else
		OLLAMA_HOST=$ollama_url ollama "$@" 2>&1 | sed -n 's/.*Error: /Error: /p'
	fi
}

# ollama_tool_model prints a model that can call tools: ours, else the newest.
# Cloud models are passed over, as nobody chose to send their files away.
ollama_tool_model() {
	local model
	for model in "$small_model" $(ollama_models); do
		[[ $model != *[:-]cloud ]] || continue
		if grep -q '"capabilities":\[[^]]*"tools"' <<<"$(get_local --data "{\"model\":\"$model\"}" "$ollama_url/api/show")"; then
			echo "$model"
			return
		fi
	done
	return 1
}

local_model_is_downloaded() {
	have ollama && compgen -G "${OLLAMA_MODELS:-$HOME/.ollama/models}/manifests/*/library/deckhand-*/*" >/dev/null
}

install_ollama() {
	local installer
	if have brew; then
		if permit "Install Ollama with Homebrew?"; then brew install ollama && return; fi
	elif installer=$(curl --fail --silent --show-error --location --connect-timeout 15 https://ollama.com/install.sh); then
		if permit "Install Ollama system-wide, with the installer from ollama.com?"; then
			# The installer unpacks with zstd.
			! is_debian || need zstd zstd
			sh -c "$installer" && return
		fi
	fi
	conda_install ollama 'ollama=*=cpu*' || die "Install Ollama (https://ollama.com/download), then try again."
}

# The server takes a free port: on the usual one, another run would take it for
# the user's own and lose it when this run ends.
start_ollama() {
	local log address
	mkdir -p "$cache"
	log=$cache/ollama.log
	rm -f "$log" && touch "$log"
	say "Starting Ollama (its log is $log)..."
	# Job control gives it a process group of its own, out of Ctrl-C's reach.
	set -m
	OLLAMA_HOST=127.0.0.1:0 OLLAMA_NO_CLOUD=1 OLLAMA_KEEP_ALIVE=${OLLAMA_KEEP_ALIVE:-1h} \
		ollama serve </dev/null >>"$log" 2>&1 9<&- &
	ollama_pid=$!
	set +m
	on_exit stop_ollama
	for _ in $(seq 240); do
		address=$(sed -nE 's/.*Listening on (127\.0\.0\.1:[0-9]+).*/\1/p' "$log" | tail -n 1)
		ollama_url=http://$address
		if [ -n "$address" ] && ollama_answers; then return; fi
		kill -0 "$ollama_pid" 2>/dev/null || break
		sleep 0.25
	done
	tail -n 10 "$log" >&2
	die "Ollama did not start."
}

stop_ollama() {
	kill -TERM -- "-$ollama_pid" && wait "$ollama_pid"
} 2>/dev/null

create_small_model() {
	say "Downloading $library_model (3.4 GB)..."
	ollama_client pull "$library_model" || return 1
	mkdir -p "$cache"
	printf 'FROM %s\nPARAMETER num_ctx 16384\n' "$library_model" >"$cache/Modelfile"
	ollama_client create "$small_model" -f "$cache/Modelfile" || die "Ollama could not create $small_model."
}

create_fallback_model() {
	local dir=$cache/smollm2 file
	say "Ollama could not pull $library_model, so downloading the much weaker $fallback_repo (3.4 GB)..."
	for file in config.json generation_config.json tokenizer.json tokenizer_config.json \
		special_tokens_map.json model.safetensors; do
		download "${HF_ENDPOINT:-https://huggingface.co}/$fallback_repo/resolve/main/$file" "$dir/${fallback_repo#*/}/$file" ||
			die "Could not download a model. Try again, or put OPENAI_API_KEY in .env."
	done
	cp scripts/smollm2.Modelfile "$dir/Modelfile"
	say "Converting it, which takes a few minutes..."
	ollama_client create "$fallback_model" --quantize q8_0 -f "$dir/Modelfile" || die "Ollama could not create $fallback_model."
	rm -rf "$dir"
}

use_local_model() {
	local model
	have ollama || install_ollama
	# The installer may have started a service.
	ollama_answers || start_ollama
	for model in "$(setting DECKHAND_MODEL)" "$small_model" "$fallback_model" ''; do
		if [ -n "$model" ] && ollama_has "$model"; then break; fi
	done
	if [ -z "$model" ]; then
		model=$small_model
		create_small_model || { model=$fallback_model && create_fallback_model; }
	fi
	export OPENAI_BASE_URL=$ollama_url/v1 DECKHAND_MODEL=$model
	say "Using $model on this machine. A small model is only a taste: it is slow and often wrong." \
		"For real work, put ANTHROPIC_API_KEY or OPENAI_API_KEY (and OPENAI_BASE_URL, for another provider) in .env."
}
