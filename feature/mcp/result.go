package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"path"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/agent/workspace"
	"deckhand/internal/lazy"
	"deckhand/internal/trim"
	"deckhand/store"
)

const maxImages, maxFiles, maxInline = 4, 50, 4000

// resultBuilder gathers the parts of an answer. The agent's loop bounds the text, and keeps the whole of a long one in the workspace.
type resultBuilder struct {
	redactor redactor
	env      *agent.ToolEnv
	// said is the server's words, and notes are ours.
	said, notes   []string
	saved, images []store.File
	leftOut       int
}

func (e exchange) result(answer *sdk.CallToolResult) (store.Result, error) {
	r := resultBuilder{redactor: e.redactor, env: e.env}
	structured := encode(answer.StructuredContent, "")
	for _, content := range answer.Content {
		switch content := content.(type) {
		case *sdk.TextContent:
			r.said = append(r.said, content.Text)
			if copied := any(nil); answer.StructuredContent != nil && json.Unmarshal([]byte(content.Text), &copied) == nil && encode(copied, "") == structured {
				structured = "null" // most servers send it both ways
			}
		case *sdk.ImageContent:
			r.save("image", content.MIMEType, content.Data)
		case *sdk.AudioContent:
			r.save("audio", content.MIMEType, content.Data)
		case *sdk.ResourceLink:
			r.said = append(r.said, fmt.Sprintf("A link to %s: %s %s", content.Name, content.URI, content.Description))
		case *sdk.EmbeddedResource:
			r.embed(cmp.Or(content.Resource, &sdk.ResourceContents{}))
		}
	}
	if structured != "null" {
		r.said = append(r.said, structured)
	}
	if r.leftOut > 0 {
		r.notes = append(r.notes, fmt.Sprintf("%d more files were left out; ask for fewer at once.", r.leftOut))
	}
	var result store.Result
	if text := history.Lines(r.said...); text != "" {
		result = e.quote(text)
	}
	result.Text, result.Saved, result.Images = history.Lines(result.Text, history.Lines(r.notes...)), r.saved, r.images
	if answer.IsError {
		return result, errors.New("the tool reported a failure")
	}
	return result, nil
}

func (r *resultBuilder) embed(resource *sdk.ResourceContents) {
	name, _, _ := strings.Cut(r.redactor.Replace(resource.URI), "?")
	if resource.Blob != nil {
		r.save(path.Base(name), resource.MIMEType, resource.Blob)
		return
	}
	r.said = append(r.said, resource.URI+":", trim.Clip(r.redactor.Replace(resource.Text), maxInline))
	r.save(path.Base(name), cmp.Or(resource.MIMEType, "text/plain"), []byte(resource.Text))
}

// save has a file put in the workspace, and shows it to the model if it is a picture.
func (r *resultBuilder) save(name, mediaType string, data []byte) {
	if len(r.saved) == maxFiles {
		r.leftOut++
		return
	}
	content := r.redactor.Replace(string(data))
	name = r.env.Files.OwnName(fmt.Sprintf("mcp/%d-%d-%s", len(r.env.Events())+1, len(r.saved)+1, fileName(name, mediaType)))
	file, err := r.env.Files.Keep(name, strings.NewReader(content), int64(len(content)))
	if err != nil {
		r.notes = append(r.notes, fmt.Sprintf("%s could not be saved: %v", name, err))
		return
	}
	note := fmt.Sprintf("Saved as %s (%d bytes)", file.Name, file.Size)
	switch {
	case !workspace.IsPicture(data) || !r.env.Sees():
	case len(r.images) < maxImages && workspace.CanShow([]byte(content)):
		r.images = append(r.images, file)
	default:
		note += "; read_file shows it"
	}
	r.saved, r.notes = append(r.saved, file), append(r.notes, note)
}

var (
	unsafeInName = lazy.Regexp(`[^\pL\pN._-]+`)
	// usualExtensions settles the types that have several.
	usualExtensions = map[string]string{"text/plain": ".txt", "text/html": ".html", "text/markdown": ".md", "image/jpeg": ".jpg", "audio/mpeg": ".mp3", "application/octet-stream": ".bin"}
)

func fileName(name, mediaType string) string {
	name = strings.Trim(unsafeInName().ReplaceAllString(name, "_"), "._")
	name = cmp.Or(strings.ToValidUTF8(name[max(0, len(name)-80):], ""), "file")
	if path.Ext(name) != "" {
		return name
	}
	mediaType, _, _ = mime.ParseMediaType(mediaType)
	known, _ := mime.ExtensionsByType(mediaType)
	return name + cmp.Or(usualExtensions[mediaType], append(known, ".bin")[0])
}
