//go:build packages && linux

package e2e

import (
	"testing"

	"deckhand/e2e/internal/standin"
)

const streamlitApp = `pip install -q streamlit && cat > app.py <<'END'
import pandas as pd, streamlit as st
st.title("Harbour traffic")
if st.button("Count a boat"):
    st.session_state.boats = st.session_state.get("boats", 0) + 1
st.write(f"Boats counted: {st.session_state.get('boats', 0)}")
st.bar_chart(pd.Series({"Mon": 3, "Tue": 7, "Wed": 5}), height=220)
if log := st.file_uploader("Log"):
    st.write("Read: " + log.read().decode())
END`

const viteApp = `mkdir -p web/src && cd web && npm init -y && npm install vite
echo '<!doctype html><h1>Tides</h1><p id=tide></p><script type=module src=/src/main.js></script>' > index.html
echo 'import "/src/style.css"; tide.textContent = "Low water"; import.meta.hot?.accept()' > src/main.js
echo 'body { font: 2rem sans-serif; color: teal }' > src/style.css`

func TestRealAppsWorkWhenPublished(t *testing.T) {
	slowly := func(command string) move {
		return calls("shell", args{"command": command, "timeout": 600})
	}
	serves := func(command string) move { return calls("shell", args{"command": command, "background": true}) }
	answers := func(port string) move {
		return slowly("until curl -so /dev/null localhost:" + port + "; do sleep 0.2; done")
	}
	s, port := previewServer(t, standin.NewSlack(t), plays{
		"get vite": {slowly(viteApp), says("Got Vite")}, "get streamlit": {slowly(streamlitApp), says("Got Streamlit")},
		"vite":      {serves("cd web && npx vite"), answers("5173"), publishes(args{"port": 5173}), reports},
		"streamlit": {serves("streamlit run app.py --server.headless true --browser.gatherUsageStats false --server.address localhost"), answers("8501"), publishes(args{"port": 8501}), reports},
		"edit":      {shell("sed -i s/Low/High/ web/src/main.js"), says("Edited")},
		"build":     {slowly("cd web && npx vite build"), publishes(args{"path": "web/dist"}), reports},
	}, machineIndexes()...)
	ada, v := s.start().dm("ada"), newViewer(t, port)

	sendAndSee(ada, "get vite", "Got Vite")
	v.open(approveLink(t, ada, "vite"))
	v.see("Low water")
	v.eval("window.kept = true")
	sendAndSee(ada, "edit", "Edited")
	v.see("High water")
	wantIn(t, v.eval("window.kept"), "true") // replaced over the socket, with no reload
	keepForLooking(t, "vite.png", v.screenshot(900, 400, "light"))
	v.open(approveLink(t, ada, "build"))
	v.see("High water")

	sendAndSee(ada, "get streamlit", "Got Streamlit")
	v.open(approveLink(t, ada, "streamlit"))
	v.see("Boats counted: 0")
	v.click("[data-testid=stButton] button")
	v.see("Boats counted: 1")
	v.await("document.querySelector('input[type=file]')")
	v.eval(`(() => { const input = document.querySelector('input[type=file]'), chosen = new DataTransfer()
		chosen.items.add(new File(['two ketches'], 'log.txt')); input.files = chosen.files; input.dispatchEvent(new Event('change', {bubbles: true})) })()`)
	v.see("Read: two ketches")
	v.await("document.querySelector('.vega-embed canvas, .vega-embed svg')")
	keepForLooking(t, "streamlit.png", v.screenshot(900, 800, "light"))
	if len(v.complaints) > 0 {
		t.Error("Chromium complained:", v.complaints)
	}
}
