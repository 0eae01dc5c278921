package e2e

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/pkg/stdcopy"
)

// rival is somebody else's Python program, which a benchmark has as its baseline.
type rival struct {
	// packages are pinned, and the first gives the rival its name.
	packages []string
	// driver is a script in testdata, and launch the command that runs it, given as $0.
	driver, launch string
	env            []string
}

// peer is a rival that runs in the same sandbox as what it is compared with.
type peer struct {
	b        *testing.B
	requests *json.Encoder
	answers  *json.Decoder
	log      transcript
}

type peerAnswer struct {
	Output   string
	Took     time.Duration
	Pictured bool
	Tokens   int
}

// install fetches the packages to .tools, once, and copies them into the container's workspace.
func (r rival) install(b *testing.B, e *engine, box string) {
	version := strings.TrimSpace(e.exec(box, "python", "-c", `import sys; print(*sys.version_info[:2], sep=".")`))
	dir := filepath.Join("../.tools", strings.ReplaceAll(r.packages[0], "==", "-")+"-"+version)
	if _, err := os.Stat(dir + "/peer"); err != nil {
		const install = `python3 -m venv --clear "$0" && "$0/bin/pip" install -q --no-compile --only-binary :all: --target "$0/partial" "$@" && mv "$0/partial" "$0/peer"`
		arguments := append([]string{"-c", install, dir, "--python-version", version}, r.packages...)
		if output, err := exec.Command("sh", arguments...).CombinedOutput(); err != nil {
			b.Fatalf("installing %s: %v\n%s", r.packages, err, output)
		}
	}
	pack := exec.Command("tar", "-c", "-C", dir, "peer")
	packed := must(pack.StdoutPipe())
	must(0, pack.Start())
	must(0, e.api.CopyToContainer(b.Context(), box, "/workspace", packed, container.CopyToContainerOptions{}))
	must(0, pack.Wait())
}

// start gives it the low priority of all that the gateway starts in a sandbox.
func (r rival) start(b *testing.B, e *engine, box string) *peer {
	r.install(b, e, box)
	id := must(e.api.ContainerExecCreate(b.Context(), box, container.ExecOptions{
		Cmd: []string{"nice", "-n", "19", "bash", "-c", r.launch, string(must(os.ReadFile("testdata/" + r.driver)))},
		Env: append(r.env, "PYTHONPATH=/workspace/peer"), AttachStdin: true, AttachStdout: true, AttachStderr: true,
	})).ID
	stream := must(e.api.ContainerExecAttach(b.Context(), id, container.ExecAttachOptions{}))
	b.Cleanup(stream.Close)
	output, input := io.Pipe()
	p := &peer{b: b, requests: json.NewEncoder(stream.Conn), answers: json.NewDecoder(bufio.NewReader(output))}
	go func() {
		_, err := stdcopy.StdCopy(input, &p.log, stream.Reader)
		input.CloseWithError(err)
	}()
	return p
}

func (p *peer) ask(request args) (answer peerAnswer) {
	must(0, p.requests.Encode(request))
	if err := p.answers.Decode(&answer); err != nil {
		p.b.Fatalf("the peer: %v\n%s", err, p.log.String())
	}
	return answer
}
