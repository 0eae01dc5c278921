package api

import (
	"bufio"
	"compress/zlib"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"strings"
)

// The kinds of object in a pack that are looked at.
const (
	commitObject = 1
	tagObject    = 4
	// A delta gives an object as changes to another, which is named by its offset or by its id.
	offsetDelta, idDelta = 6, 7
)

// maxCommitBytes bounds the work of reading a pack's commits.
const maxCommitBytes = 4 << 20

type commit struct {
	subject string
	parents []string
}

// commitsIn returns the commits with which a pack begins, which in git's own is all of them. It computes each one's id, so
// no subject can be passed off as another's. It stops at the first thing that it cannot read, and the question then says less.
func commitsIn(pack *bufio.Reader, idSize int) map[string]commit {
	commits, from := map[string]commit{}, &counter{Reader: pack}
	byOffset, byID := map[int64][]byte{}, map[string][]byte{}
	var header [12]byte
	_, err := io.ReadFull(from, header[:])
	room := maxCommitBytes
	for left := binary.BigEndian.Uint32(header[8:]); err == nil && left > 0 && from.count < maxCommitBytes; left-- {
		offset := from.count
		var base []byte
		kind := readKind(from)
		switch kind {
		case offsetDelta:
			base = byOffset[offset-readDistance(from)]
		case idDelta:
			id := make([]byte, idSize)
			_, _ = io.ReadFull(from, id)
			base = byID[hex.EncodeToString(id)]
		}
		if kind != commitObject && kind != tagObject && base == nil {
			break
		}
		var content []byte
		if content, err = inflate(from, room); base != nil {
			content = applyDelta(base, content, room)
		}
		if room -= len(content); err != nil || content == nil || room <= 0 {
			break
		} else if kind != tagObject {
			id := commitID(content, idSize)
			commits[id], byID[id], byOffset[offset] = parseCommit(string(content)), content, content
		}
	}
	return commits
}

// counter knows its offset. As an [io.ByteReader] it keeps zlib from reading past an object's end.
type counter struct {
	*bufio.Reader
	count int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count += int64(n)
	return n, err
}

func (c *counter) ReadByte() (byte, error) {
	c.count++
	return c.Reader.ReadByte()
}

// readKind passes over the object's size, which follows it.
func readKind(from io.ByteReader) byte {
	first, _ := from.ReadByte()
	if first >= 0x80 {
		_, _ = binary.ReadUvarint(from)
	}
	return first >> 4 & 7
}

func readDistance(from io.ByteReader) (distance int64) {
	for range binary.MaxVarintLen64 {
		b, _ := from.ReadByte()
		if distance |= int64(b & 0x7f); b < 0x80 {
			break
		}
		distance = (distance + 1) << 7
	}
	return distance
}

func inflate(from io.Reader, most int) ([]byte, error) {
	plain, err := zlib.NewReader(from)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(plain, int64(most)))
}

// applyDelta returns nil for one that is malformed, or makes too much.
func applyDelta(base, delta []byte, most int) (content []byte) {
	for range 2 { // the sizes before and after
		_, n := binary.Uvarint(delta)
		delta = delta[max(n, 0):]
	}
	for len(delta) > 0 {
		order := int(delta[0])
		if delta = delta[1:]; order < 0x80 { // so many bytes follow
			if order > len(delta) {
				return nil
			}
			content, delta = append(content, delta[:order]...), delta[order:]
			continue
		}
		// Its bits say which follow of an offset's four bytes, and a length's three.
		var fields [8]byte
		for bit := range 7 {
			if order>>bit&1 == 1 && len(delta) > 0 {
				fields[bit], delta = delta[0], delta[1:]
			}
		}
		offset, length := int64(binary.LittleEndian.Uint32(fields[:4])), int64(binary.LittleEndian.Uint32(fields[4:]))
		if length == 0 {
			length = 1 << 16
		}
		if offset+length > int64(len(base)) || len(content) > most {
			return nil
		}
		content = append(content, base[offset:offset+length]...)
	}
	return content
}

func commitID(content []byte, idSize int) string {
	sum := sha1.New()
	if idSize == sha256.Size {
		sum = sha256.New()
	}
	_, _ = fmt.Fprintf(sum, "commit %d\x00%s", len(content), content)
	return hex.EncodeToString(sum.Sum(nil))
}

// parseCommit takes only the parents that directly follow the tree, as git does.
func parseCommit(content string) (c commit) {
	headers, message, _ := strings.Cut(content, "\n\n")
	for _, line := range strings.Split(headers, "\n")[1:] {
		parent, ok := strings.CutPrefix(line, "parent ")
		if !ok {
			break
		}
		c.parents = append(c.parents, parent)
	}
	c.subject, _, _ = strings.Cut(message, "\n")
	return c
}

// lineage returns those of the commits that lead up to tip, the nearest first, and whether they show it to descend from old.
func lineage(commits map[string]commit, tip, old string) (ids []string, follows bool) {
	seen := map[string]bool{}
	for queue := []string{tip}; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		if c, isSent := commits[id]; isSent && !seen[id] && id != old {
			ids, queue = append(ids, id), append(queue, c.parents...)
		}
		seen[id] = true
	}
	return ids, seen[old]
}
