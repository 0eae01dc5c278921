package api

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"deckhand/internal/lazy"
	"deckhand/internal/say"
	"deckhand/internal/trim"
)

const (
	maxUpdates = 100
	// maxSubjects is how many of a branch's commits the person is shown.
	maxSubjects = 8
)

// These are plain text.
var (
	refCreated = say.New("%s: new, at %s", "%s：新建，指向 %s")
	refDeleted = say.New("%s: DELETED, was at %s", "%s：删除，原先指向 %s")
	refMoved   = say.New("%s: from %s to %s", "%s：从 %s 更新到 %s")
	refForced  = say.New("%s: from %s to %s, which MAY DISCARD COMMITS: what is sent does not show that it follows", "%s：从 %s 更新到 %s，可能丢弃已有提交：从推送的内容看不出两者前后相承")
	branchRef  = say.New("branch %s", "分支 %s")
	tagRef     = say.New("tag %s", "标签 %s")
	otherRef   = say.New("ref %s", "引用 %s")
	andEarlier = say.New("  and %d earlier", "  以及更早的 %d 个提交")

	updateLine  = lazy.Regexp(`^([0-9a-f]{40}|[0-9a-f]{64}) ([0-9a-f]{40}|[0-9a-f]{64}) ([^\x00-\x20]{1,1000})$`)
	shallowLine = lazy.Regexp(`^shallow [0-9a-f]{40,64}$`)
)

// push is what comes before the pack. A commit's id stands for all its files and history, so
// a yes to these covers exactly what is pushed, though git may pack it differently the next time.
type push struct {
	updates               []update
	capabilities, options []string
}

type update struct{ from, to, ref string }

// judgePush lets an approved push stream, however large its pack is.
func (x *exchange) judgePush() error {
	if err := x.decompress(); err != nil {
		return err
	}
	var seen bytes.Buffer
	p, err := readPush(bufio.NewReader(io.TeeReader(io.LimitReader(x.body, maxKept), &seen)))
	if err != nil {
		return unreadable(err)
	} else if len(p.updates) == 0 { // before a large push git sends an empty one, to try its login
		return &gitAnswerError{}
	}
	repository := strings.TrimSuffix(x.place.path, "/"+string(receivePack))
	w := &write{connection: x.connection.Name, line: strings.TrimSpace("git push " + repository)}
	d := &describer{sum: sha256.New()}
	d.cover(w.connection, x.connection.URL.Host, x.connection.URL.Path, w.line)
	for _, u := range p.updates {
		d.cover(u.from, u.to, u.ref)
	}
	d.cover(p.options...)
	x.header.Del("Content-Type")
	x.header.Del("Git-Protocol")
	d.headers(x.header)
	x.header.Set("Content-Type", receivePack.mediaType("request"))
	w.digest, x.body = hex.EncodeToString(d.sum.Sum(nil)), io.MultiReader(&seen, x.body)
	if err := x.release(w); err != nil || x.spent != "" {
		return err
	}

	whole := bufio.NewReader(x.body)
	_, _ = readPush(whole) // again, to come to the pack
	w.details = append(p.describe(commitsIn(whole, len(p.updates[0].to)/2)), d.details...)
	stop := x.hold(w)
	if !slices.ContainsFunc(p.capabilities, func(c string) bool { return strings.HasPrefix(c, "report-status") }) {
		return stop
	}
	return &gitAnswerError{stop.outcome, p.rejection(stop.text)}
}

// readPush takes only what git itself sends, so that the host cannot read it otherwise.
func readPush(from *bufio.Reader) (p push, err error) {
	lines, err := readSection(from)
	if err != nil {
		return p, err
	}
	for _, line := range lines {
		if shallowLine().MatchString(line) {
			continue
		}
		if len(p.updates) == 0 {
			var capabilities string
			line, capabilities, _ = strings.Cut(line, "\x00")
			p.capabilities = strings.Fields(capabilities)
		}
		parts := updateLine().FindStringSubmatch(line)
		if parts == nil {
			return p, errors.New("it is not a plain push; a signed one cannot be approved")
		}
		p.updates = append(p.updates, update{parts[1], parts[2], parts[3]})
	}
	if len(p.updates) > maxUpdates {
		return p, fmt.Errorf("a push that needs approval changes at most %d branches and tags", maxUpdates)
	}
	slices.SortStableFunc(p.updates, func(a, b update) int { return strings.Compare(a.ref, b.ref) })
	if _, end := from.Peek(1); end == nil && !atPack(from) {
		p.options, err = readSection(from)
	}
	if err == nil && !atPack(from) && from.Buffered() > 0 {
		err = errors.New("something other than a pack follows its commands")
	}
	return p, err
}

// readSection returns the lines up to a flush packet.
func readSection(from *bufio.Reader) (lines []string, err error) {
	for size := 0; size < maxKept/2; {
		whole, err := readPacket(from)
		if err != nil || string(whole) == flushPacket {
			return lines, err
		} else if len(whole) == len(flushPacket) {
			return nil, errors.New("it has an empty packet")
		}
		lines, size = append(lines, strings.TrimSuffix(string(whole[4:]), "\n")), size+len(whole)
	}
	return nil, errors.New("its commands are too long")
}

func (p push) describe(commits map[string]commit) (details []detail) {
	isNone := func(id string) bool { return strings.Trim(id, "0") == "" }
	short := func(id string) string { return id[:12] }
	for _, u := range p.updates {
		ref := otherRef.With(u.ref)
		if name, ok := strings.CutPrefix(u.ref, "refs/heads/"); ok {
			ref = branchRef.With(name)
		} else if name, ok := strings.CutPrefix(u.ref, "refs/tags/"); ok {
			ref = tagRef.With(name)
		}
		sent, follows := lineage(commits, u.to, u.from)
		switch {
		case isNone(u.to):
			details = append(details, remark(refDeleted.With(ref, short(u.from))))
		case isNone(u.from):
			details = append(details, remark(refCreated.With(ref, short(u.to))))
		case follows:
			details = append(details, remark(refMoved.With(ref, short(u.from), short(u.to))))
		default:
			details = append(details, remark(refForced.With(ref, short(u.from), short(u.to))))
		}
		for _, id := range sent[:min(len(sent), maxSubjects)] {
			details = append(details, detail{text: "  " + short(id) + " " + trim.Clip(commits[id].subject, 100)})
		}
		if len(sent) > maxSubjects {
			details = append(details, remark(andEarlier.With(len(sent)-maxSubjects)))
		}
	}
	for _, option := range p.options {
		details = append(details, detail{text: fmt.Sprintf("--push-option %q", option)})
	}
	return details
}

// rejection is the report of a host that has taken none of the updates.
func (p push) rejection(why string) string {
	lines := []string{packet("unpack ok\n")}
	for _, u := range p.updates {
		lines = append(lines, packet("ng "+u.ref+" "+why+"\n"))
	}
	if lines = append(lines, flushPacket); !slices.Contains(p.capabilities, "side-band-64k") {
		return strings.Join(lines, "")
	}
	for i, line := range lines {
		lines[i] = packet(dataBand + line)
	}
	return strings.Join(lines, "") + flushPacket
}
