package api

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// gitService is one of the two in git's smart HTTP protocol. A client first asks for its advertisement, and then posts to it.
type gitService string

const (
	uploadPack  gitService = "git-upload-pack"
	receivePack gitService = "git-receive-pack"

	advertisementPath = "/info/refs"
	flushPacket       = "0000"
	packSignature     = "PACK"
	// dataBand marks the packets that carry a pack or a report, among those with progress and errors.
	dataBand = "\x01"
)

func (s gitService) mediaType(of string) string { return "application/x-" + string(s) + "-" + of }

// asksFor reports whether the request is for a service's advertisement.
func (x *exchange) asksFor(s gitService) bool {
	return x.method == http.MethodGet && strings.HasSuffix(x.place.path, advertisementPath) && x.place.query == "service="+string(s)
}

func (x *exchange) noteAdvertisement(response *http.Response) {
	for _, s := range []gitService{uploadPack, receivePack} {
		if x.asksFor(s) && response.StatusCode == http.StatusOK && response.Header.Get("Content-Type") == s.mediaType("advertisement") {
			x.access.noteService(x.connection.Name + strings.TrimSuffix(x.place.path, advertisementPath) + "/" + string(s))
		}
	}
}

// isFor reports whether the request is a post to a service. The host must have advertised it, since on
// any other API a path that merely ends like git's could create a file.
func (x *exchange) isFor(s gitService) bool {
	return x.method == http.MethodPost && x.place.query == "" && strings.HasSuffix(x.place.path, "/"+string(s)) &&
		x.header.Get("Content-Type") == s.mediaType("request") && x.access.knowsService(x.connection.Name+x.place.path)
}

func packet(payload string) string { return fmt.Sprintf("%04x%s", len(payload)+4, payload) }

// readPacket returns one whole, with its four digits of length. Those under 4 are marks, with no payload.
func readPacket(from *bufio.Reader) ([]byte, error) {
	digits, err := from.Peek(4)
	if err != nil {
		return nil, err
	}
	length, err := strconv.ParseUint(string(digits), 16, 16)
	if err != nil {
		return nil, fmt.Errorf("%q is not the length of one of git's packets", digits)
	}
	whole := make([]byte, max(length, 4))
	_, err = io.ReadFull(from, whole)
	return whole, err
}

func atPack(from *bufio.Reader) bool {
	start, _ := from.Peek(len(packSignature))
	return string(start) == packSignature
}

// copyPack hides secrets in the host's messages, but leaves the pack as it is: its checksum would refuse any change.
func copyPack(to io.Writer, reply io.Reader, secrets secrets) error {
	from := bufio.NewReader(reply)
	for !atPack(from) {
		if _, err := from.Peek(1); err == io.EOF {
			return nil
		}
		whole, err := readPacket(from)
		if err != nil {
			return err
		}
		if payload := whole[4:]; len(payload) > 0 && payload[0] != dataBand[0] {
			copy(payload, secrets.forBinary().hideIn(string(payload)))
		}
		if _, err := to.Write(whole); err != nil {
			return err
		}
	}
	_, err := io.Copy(to, from)
	return err
}

// gitAnswerError is the gateway's own answer to a push, in git's protocol. After a plain 403, git prints "Everything up-to-date".
type gitAnswerError struct{ outcome, body string }

func (e *gitAnswerError) Error() string { return "the gateway answers this push itself" }

func (e *gitAnswerError) send(w http.ResponseWriter, request *http.Request) {
	_, _ = io.Copy(io.Discard, request.Body) // git reads nothing until it has sent all
	w.Header().Set("Content-Type", receivePack.mediaType("result"))
	_, _ = io.WriteString(w, e.body)
}
