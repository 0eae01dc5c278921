package e2e

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/pkg/stdcopy"

	"deckhand/sandbox"
)

// Each benchmark takes turns with its baseline, so that both meet the same
// load, and reports medians. The baselines use the engine's API, and so are
// spared the start of the docker command.

const oneLiner = "import pandas as pd; print(pd.Series([1, 2, 3]).sum())"

type timings []time.Duration

// time checks the work's output, so that a quick failure cannot pass for speed.
func (t *timings) time(b *testing.B, want string, work func() string) {
	began := time.Now()
	output := work()
	*t = append(*t, time.Since(began))
	if !strings.Contains(output, want) {
		b.Fatalf("got %q, want %q", output, want)
	}
}

func (t timings) milliseconds() float64 {
	return float64(slices.Sorted(slices.Values(t))[len(t)/2]) / float64(time.Millisecond)
}

func (e *engine) create(command ...string) string {
	return must(e.api.ContainerCreate(context.Background(), &container.Config{Image: e.image, Cmd: command, AttachStdout: true},
		&container.HostConfig{NetworkMode: "none"}, nil, nil, "")).ID
}

// startIdle starts a plain container of the sandbox's image, for a baseline to exec in.
func (e *engine) startIdle(b *testing.B) string {
	id := e.create("sleep", "infinity")
	b.Cleanup(func() { e.remove(id) })
	must(0, e.api.ContainerStart(b.Context(), id, container.StartOptions{}))
	return id
}

func (e *engine) remove(id string) {
	_ = e.api.ContainerRemove(context.Background(), id, container.RemoveOptions{Force: true})
}

func (e *engine) exec(id string, command ...string) string {
	output, _ := e.execWithStatus(id, command...)
	return output
}

// execWithStatus leaves asking for the status, which is another call, to the caller.
func (e *engine) execWithStatus(id string, command ...string) (string, func() int) {
	ctx := context.Background()
	exec := must(e.api.ContainerExecCreate(ctx, id, container.ExecOptions{Cmd: command, AttachStdout: true, AttachStderr: true}))
	stream := must(e.api.ContainerExecAttach(ctx, exec.ID, container.ExecAttachOptions{}))
	defer stream.Close()
	var output bytes.Buffer
	must(stdcopy.StdCopy(&output, &output, stream.Reader))
	return output.String(), func() int { return must(e.api.ContainerExecInspect(ctx, exec.ID)).ExitCode }
}

// runUntilOutput is `docker run` up to its first line, so the container's exit does not count against it.
func (e *engine) runUntilOutput(command ...string) (id, output string) {
	ctx, id := context.Background(), e.create(command...)
	stream := must(e.api.ContainerAttach(ctx, id, container.AttachOptions{Stream: true, Stdout: true, Stderr: true}))
	defer stream.Close()
	must(0, e.api.ContainerStart(ctx, id, container.StartOptions{}))
	must(stream.Reader.Discard(8)) // the frame's header
	return id, must(stream.Reader.ReadString('\n'))
}

func cell(box *sandbox.Box, code string) string {
	return must(box.Kernels.Python(context.Background(), "/workspace/bench", code, patience)).Output
}

var jupyter = rival{
	packages: []string{"ipykernel==7.4.0", "jupyter_client==8.10.0"},
	driver:   "jupyter_peer.py",
	launch:   `exec python -c "$0"`,
}

// BenchmarkWarmCell times a cell alone. Jupyter's client is beside its kernel, so it is spared the way into the container.
func BenchmarkWarmCell(b *testing.B) {
	e := needEngine(b)
	id := e.startIdle(b)
	var ours, execs, theirs timings
	use(newManager(b, time.Hour, 1, nil), "bench-cell", func(box *sandbox.Box) {
		cell(box, oneLiner)
		own := must(e.api.ContainerList(b.Context(), container.ListOptions{Filters: filters.NewArgs(filters.Arg("label", "deckhand.person=terminal:bench-cell"))}))
		kernel := jupyter.start(b, e, own[0].ID)
		kernel.ask(args{"code": oneLiner})
		for round := range 15 {
			execs.time(b, "6", func() string { return e.exec(id, "python", "-c", oneLiner) })
			for n := range 20 {
				// No two cells are the same, as in real use, so no cache of compiled code helps.
				code := fmt.Sprint(oneLiner, " #", round, n)
				ours.time(b, "6", func() string { return cell(box, code) })
				answer := kernel.ask(args{"code": code})
				if theirs = append(theirs, answer.Took); answer.Output != "6\n" {
					b.Fatalf("Jupyter printed %q", answer.Output)
				}
			}
		}
	})
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.milliseconds(), "ms/cell")
	b.ReportMetric(execs.milliseconds(), "ms/docker-exec")
	b.ReportMetric(theirs.milliseconds(), "ms/jupyter")
	b.ReportMetric(execs.milliseconds()/ours.milliseconds(), "times-faster-than-exec")
	b.ReportMetric(theirs.milliseconds()/ours.milliseconds(), "times-faster-than-jupyter")
}

func BenchmarkFirstResult(b *testing.B) {
	e, m := needEngine(b), newManager(b, time.Hour, 20, nil)
	var ours, baseline timings
	for n := range 15 {
		var id string
		baseline.time(b, "6", func() (output string) {
			id, output = e.runUntilOutput("python", "-u", "-c", oneLiner)
			return output
		})
		e.remove(id)
		ours.time(b, "6", func() (output string) {
			use(m, fmt.Sprint("newcomer", n), func(box *sandbox.Box) { output = cell(box, oneLiner) })
			return output
		})
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.milliseconds(), "ms/first-result")
	b.ReportMetric(baseline.milliseconds(), "ms/docker-run")
	b.ReportMetric(ours.milliseconds()/baseline.milliseconds(), "times-as-long")
}
