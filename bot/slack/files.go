package slack

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"deckhand/bot/chat"
	"deckhand/bot/internal/remote"
	"deckhand/internal/redact"
	"deckhand/store"
)

const maxFileName = 255

// transfers moves files to and from Slack, under longer deadlines than a call has.
type transfers struct {
	client     *client
	people     *directory
	uploader   *slack.Client
	downloader *http.Client
}

// Upload implements [chat.Platform].
func (t transfers) Upload(ctx context.Context, to store.Thread, name, local string) error {
	content, err := os.Open(local)
	if err != nil {
		return err
	}
	defer content.Close()
	info, err := content.Stat()
	if err != nil {
		return err
	}
	if info.Size() == 0 {
		return &chat.Refusal{Reason: slackEmptyFile.With()}
	}
	if to.Chat, err = t.people.chatID(ctx, to.Chat); err != nil {
		return err
	}
	name = remote.Line(name, maxFileName)
	// The library's one-call upload would give the two short steps the long deadline.
	slot, err := t.client.api.GetUploadURLExternalContext(ctx, slack.GetUploadURLExternalParameters{FileName: name, FileSize: int(info.Size())})
	if err != nil {
		return classify(err)
	}
	err = t.uploader.UploadToURL(ctx, slack.UploadToURLParameters{UploadURL: slot.UploadURL, Filename: name, Reader: content})
	if err != nil {
		return classify(redact.WithoutURL(err))
	}
	shared, err := t.client.api.CompleteUploadExternalContext(ctx, slack.CompleteUploadExternalParameters{
		Files: []slack.FileSummary{{ID: slot.FileID, Title: name}}, Channel: to.Chat, ThreadTimestamp: to.ID,
	})
	if err == nil && len(shared.Files) == 0 {
		err = errNoResult
	}
	return classify(err)
}

// attachments names a message's files. In a shared channel an event gives only
// their ids.
func (c *client) attachments(ctx context.Context, listed []file) ([]store.Attachment, error) {
	var attachments []store.Attachment
	for _, f := range listed {
		if f.Mode == "tombstone" { // all that is left of a deleted file
			continue
		}
		if f.Name == "" {
			// A refusal comes up again on download, where the person hears of it.
			if info, err := c.fileInfo(ctx, f.ID); err == nil {
				f = info
			} else if !chat.IsRefusal(err) {
				return nil, err
			}
		}
		attachments = append(attachments, f.attachment())
	}
	return attachments, nil
}

// documentTypes are the files that are written in Slack itself, with the extension of what a download
// of each gives: canvases, lists, emails, and the posts that came before canvases, whose form varies.
var documentTypes = map[string]string{"quip": ".html", "canvas": ".html", "list": ".csv", "email": ".html", "post": "", "space": "", "docs": ""}

func (f file) isDocument() bool {
	_, is := documentTypes[f.Filetype]
	return is
}

func (f file) attachment() store.Attachment {
	attachment := store.Attachment{Name: cmp.Or(f.Name, f.ID), Size: f.Size, Ref: f.ID, Voice: f.Subtype == "slack_audio"}
	if extension, isDocument := documentTypes[f.Filetype]; isDocument { // its size is not that of the download
		attachment.Name, attachment.Size = strings.ReplaceAll(cmp.Or(view{}.decode(f.Title), attachment.Name), "/", "-")+extension, 0
	}
	// An audio endpoint goes by the extension. A clip is MP4, unless a browser made it.
	if attachment.Voice && !slices.Contains([]string{".m4a", ".mp3", ".mp4", ".ogg", ".wav", ".webm"}, path.Ext(attachment.Name)) {
		if strings.Contains(f.Mimetype, "webm") {
			attachment.Name += ".webm"
		} else {
			attachment.Name += ".m4a"
		}
	}
	return attachment
}

func (c *client) fileInfo(ctx context.Context, id string) (file, error) {
	answer, err := c.readPage(ctx, "files.info", url.Values{"file": {id}})
	if err == nil && answer.File.ID == "" {
		err = classify(errNoResult)
	}
	return answer.File, err
}

// Download implements [chat.Platform].
func (t transfers) Download(ctx context.Context, attachment store.Attachment) (io.ReadCloser, error) {
	info, err := t.client.fileInfo(ctx, attachment.Ref)
	if err != nil {
		return nil, err
	}
	address := cmp.Or(info.ListURL, info.URL) // a list's own address gives only its layout
	if address == "" {
		return nil, &chat.Refusal{Reason: slackFileGone.With()}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || info.IsExternal || !t.client.mayHoldToken(request.URL) {
		return nil, &chat.Refusal{Reason: slackFileExternal.With()}
	}
	request.Header.Set("Authorization", "Bearer "+t.client.botToken)
	response, err := t.downloader.Do(request)
	if err != nil {
		return nil, classify(redact.WithoutURL(err))
	}
	body := bufio.NewReader(response.Body)
	if err := checkDownload(response, body, info); err != nil {
		response.Body.Close()
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{body, response.Body}, nil
}

func checkDownload(response *http.Response, body *bufio.Reader, info file) error {
	switch response.StatusCode {
	case http.StatusOK:
		start, err := body.Peek(body.Size())
		if err != nil && !errors.Is(err, io.EOF) {
			return classify(redact.WithoutURL(err))
		}
		if isSignInPage(response, start, info) {
			return &chat.Refusal{Reason: slackFileHidden.With()}
		}
		return nil
	case http.StatusUnauthorized, http.StatusForbidden:
		return &chat.Refusal{Reason: slackFileHidden.With()}
	case http.StatusNotFound, http.StatusGone:
		return &chat.Refusal{Reason: slackFileGone.With()}
	default:
		return fmt.Errorf("slack download: %w", remote.Busy(response))
	}
}

// slackPage matches the start of a page of Slack's own site. A canvas is a fragment, with no such head.
var slackPage = regexp.MustCompile(`(?is)^\s*<!doctype html>\s*<html[^>]*(data-primer|>.*<link href="https://a\.slack-edge\.com/)`)

// isSignInPage spots how Slack refuses a download: with a web page, and status 200.
func isSignInPage(response *http.Response, start []byte, info file) bool {
	switch {
	case response.Request.URL.Query().Has("redir"):
		return true
	case !strings.HasPrefix(response.Header.Get("Content-Type"), "text/html"):
		return false
	case !info.isDocument() && response.ContentLength >= 0 && info.Size > 0:
		return response.ContentLength != info.Size
	case info.Filetype == "list", !info.isDocument() && info.Filetype != "html" && !strings.Contains(info.Mimetype, "html"):
		return true
	}
	return slackPage.Match(start)
}
