package sandbox

import (
	"io"
	"sync"
)

// pipe is the standard input and output of a script.
type pipe struct {
	*process
	closed sync.Once
}

// Pipe starts one of the gateway's own scripts and returns its standard input
// and output. Reads and writes have no deadline: they end when the script or the
// box does, or on Close, which kills all that the script started. Unlike a
// [Background] script, it does not keep an idle sandbox up.
func (b *Box) Pipe(script string) (io.ReadWriteCloser, error) {
	p, err := b.launch("/", "2>/dev/null", script)
	if err != nil {
		return nil, err
	}
	return &pipe{process: p}, nil
}

func (p *pipe) Read(data []byte) (int, error)  { return p.output.Read(data) }
func (p *pipe) Write(data []byte) (int, error) { return p.channel.Write(data) }

func (p *pipe) Close() error {
	p.closed.Do(func() {
		if p.box.alive() {
			p.kill()
		}
		_ = p.channel.Close()
	})
	return nil
}
