package e2e

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/volume"

	"deckhand/e2e/internal/standin"
)

// calmAndAudit lets the gateway finish in peace, and then checks each promise.
func (s *storm) calmAndAudit() {
	s.tb.Helper()
	defer func() { s.tb.Log(s.tally.String()) }()
	s.boot()
	s.tendUntil("every answer, file and finished card", false, func() bool { return s.crowd.waiting() == "" })
	s.waitForNoContainers()
	s.crowd.wantNoRepeatsInThisLife()
	s.gateway.signal(syscall.SIGTERM).wantExit(0)

	workspaces := s.readWorkspaces()
	for _, p := range s.crowd.people {
		s.auditCalls(p, workspaces[p.user.Person])
		s.auditTasks(p, workspaces[p.user.Person])
		s.countRepeats(p)
	}
	for _, chat := range s.chats {
		if refusals := chat.Refusals(); len(refusals) > 0 {
			s.tb.Errorf("%s refused requests: %q", chat.Name(), refusals)
		}
	}

	if answered, givenUp := s.tally.of("tasks answered"), s.tally.of("tasks given up"); answered <= givenUp {
		s.tb.Errorf("%d tasks were answered and %d given up, want most answered", answered, givenUp)
	}
	if cut := s.tally.of("calls cut by a kill while running"); cut < s.tally.of("kills")/20 {
		s.tb.Errorf("only %d calls were running at a kill, which proves too little", cut)
	}
}

// auditCalls holds what the model was told against what ran.
func (s *storm) auditCalls(p *stormPerson, files map[string]string) {
	runs := map[string]int{}
	for id := range strings.FieldsSeq(files[ledger]) {
		s.tally.add("calls run")
		if runs[id]++; runs[id] == 2 {
			s.tb.Errorf("%s ran more than once", id)
		}
	}
	s.mind.mu.Lock()
	defer s.mind.mu.Unlock()
	for id, result := range s.mind.results {
		if !slices.ContainsFunc(p.tasks, func(task *stormTask) bool { return strings.Contains(id, task.tag) }) {
			continue
		}
		switch {
		case partDone.MatchString(result) && runs[id] == 0:
			s.tb.Errorf("%s succeeded, yet left no mark in its workspace", id)
		case partDone.MatchString(result):
		case strings.Contains(result, "outcome unknown") && runs[id] > 0:
			s.tally.add("calls cut by a kill while running")
		case strings.Contains(result, "outcome unknown"):
			s.tally.add("calls cut by a kill before they ran")
		case strings.Contains(result, "sandbox was shut down"):
			s.tally.add("calls cut by the loss of a container")
		default:
			s.tb.Errorf("%s gave the model %q", id, result)
		}
	}
}

func (s *storm) auditTasks(p *stormPerson, files map[string]string) {
	all := p.Posts()
	for n, task := range p.tasks {
		if len(postsOfKind(all, "answer", task.answer())) == 0 {
			s.tally.add("tasks given up")
			continue
		}
		s.tally.add("tasks answered")
		if len(postsOfKind(p.postsAbout(n), "apology", "")) > 0 {
			s.tally.add("tasks whose file stayed in the workspace, with an apology")
		}
		kept := []string{task.result()}
		if task.errand == withUpload {
			kept = append(kept, task.upload())
		}
		for _, name := range kept {
			if files[name] != task.content {
				s.tb.Errorf("%s's workspace has %q for %s, want %q", p.user.Person, files[name], name, task.content)
			}
		}
	}
	for _, card := range postsOfKind(all, "card", "") {
		if len(card.Buttons) > 0 {
			s.tally.add("cards left unfinished on " + p.chat.Name() + ", each replaced by another")
		}
	}
	for _, post := range postsOfKind(all, "other", "") {
		s.tb.Errorf("%s got an unexpected post: %v", p.user.Person, post)
	}
}

// repeats returns the kind of each post that says what an earlier one did.
func repeats(posts []standin.Post) (kinds []string) {
	seen := map[string]bool{}
	for _, post := range posts {
		kind, identity := kindOfPost(post)
		if kind == "command's reply" { // it parts one task from the next, whose reason has the same words
			delete(seen, "reason")
			delete(seen, "apology")
		} else if kind == "reason" || kind == "apology" {
			identity = kind
		}
		if seen[identity] {
			kinds = append(kinds, kind)
		}
		seen[identity] = true
	}
	return kinds
}

func (s *storm) countRepeats(p *stormPerson) {
	for _, kind := range repeats(p.Posts()) {
		s.tally.add(fmt.Sprintf("duplicates on %s: %s", p.chat.Name(), kind))
		if p.chat.Name() == "slack" && kind != "file" && kind != "card" {
			s.tb.Errorf("Slack's text is posted exactly once, yet %s has a second %s: %v", p.user.Person, kind, p.Posts())
		}
	}
}

// wantNoRepeatsInThisLife allows a second copy only after a kill. A card is
// exempt: a slow one is abandoned for the answer's sake, and may still arrive.
func (c *crowd) wantNoRepeatsInThisLife() {
	for _, p := range c.people {
		if p.earlier == nil {
			continue
		}
		posts := slices.DeleteFunc(slices.Clone(p.Posts()), func(post standin.Post) bool { return p.earlier[post.ID] })
		if slices.ContainsFunc(repeats(posts), func(kind string) bool { return kind != "card" }) {
			c.storm.tb.Errorf("%s got a post twice with no kill in between: %v", p.user.Person, posts)
		}
	}
}

// readWorkspaces returns each person's files by name, straight from the volumes.
func (s *storm) readWorkspaces() map[string]map[string]string {
	ctx, api := context.Background(), s.engine.api
	volumes := must(api.VolumeList(ctx, volume.ListOptions{Filters: filters.NewArgs(filters.Arg("label", "deckhand.install="+s.ids[0]))})).Volumes
	host, workspaces := &container.HostConfig{NetworkMode: "none"}, map[string]map[string]string{}
	for _, v := range volumes {
		person := v.Labels["deckhand.person"]
		host.Mounts = append(host.Mounts, mount.Mount{Type: mount.TypeVolume, Source: v.Name, Target: "/audit/" + person})
		workspaces[person] = map[string]string{}
	}
	id := must(api.ContainerCreate(ctx, &container.Config{Image: s.engine.image}, host, nil, nil, "")).ID
	defer s.engine.remove(id)
	stream, _, err := api.CopyFromContainer(ctx, id, "/audit")
	if err != nil {
		s.tb.Fatal(err)
	}
	defer stream.Close()
	for archive := tar.NewReader(stream); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return workspaces
		}
		if must(header, err).Typeflag == tar.TypeReg {
			workspaces[strings.Split(header.Name, "/")[1]][path.Base(header.Name)] = string(must(io.ReadAll(archive)))
		}
	}
}
