package standin

import (
	"net/http"
	"path"
	"slices"
	"strings"
)

// AudioModelName is the one model that transcribes.
const AudioModelName = "standin-ears"

const maxRecording = 25 << 20

// audioFormats are told by a file's name.
var audioFormats = []string{"flac", "m4a", "mp3", "mp4", "mpeg", "mpga", "oga", "ogg", "wav", "webm"}

// Hearing adds the transcription endpoint, which answers each well-formed request with the text or the error that hear returns.
func Hearing(hear func(recording []byte) Reply) ModelOption { return func(m *Model) { m.hear = hear } }

func (m *Model) transcribe(w http.ResponseWriter, r *http.Request) *modelError {
	args := readForm(r)
	recording, sent := args.files["file"]
	switch format := args.Get("response_format"); {
	case !sent || len(recording.Data) == 0:
		return invalid("file", "A multipart request with a file is required.")
	case args.Get("model") != AudioModelName:
		return unknownModel(args.Get("model"))
	case !slices.Contains(audioFormats, strings.TrimPrefix(path.Ext(recording.Name), ".")):
		return invalid("file", "Invalid file format. Supported formats: %q", audioFormats)
	case len(recording.Data) > maxRecording:
		return &modelError{status: http.StatusRequestEntityTooLarge, message: "Maximum content size limit exceeded."}
	case format != "" && format != "json": // the only one that every model has
		return invalid("response_format", "response_format %q is not compatible with this model.", format)
	}
	if reply := m.hear(recording.Data); reply.Status != 0 {
		reply.writeError(w)
	} else {
		writeJSON(w, http.StatusOK, object{"text": reply.Text})
	}
	return nil
}
