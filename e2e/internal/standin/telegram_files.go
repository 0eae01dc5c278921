package standin

import (
	"bytes"
	"fmt"
	"image"
	_ "image/gif" // These are the formats that sendPhoto takes.
	_ "image/jpeg"
	_ "image/png"
	"net/http"
	"unicode/utf8"
)

const (
	telegramMaxDownload = 20 << 20
	telegramMaxUpload   = 50 << 20
	telegramMaxPhoto    = 10 << 20
)

func (t *Telegram) addFileLocked(file File) object {
	id := fmt.Sprintf("file_%d", t.nextLocked())
	t.files[id] = file
	return object{"file_id": id, "file_unique_id": "unique_" + id, "file_size": len(file.Data)}
}

// attachLocked adds a file to a message. A photo comes in two sizes, of
// which only the larger holds the file's bytes.
func (t *Telegram) attachLocked(message object, file File, voice bool) {
	whole := t.addFileLocked(file)
	if voice {
		whole["duration"], whole["mime_type"] = 2, "audio/ogg"
		message["voice"] = whole
		return
	}
	if !file.IsPicture {
		whole["file_name"], whole["mime_type"] = file.Name, file.mediaType()
		message["document"] = whole
		return
	}
	thumbnail := t.addFileLocked(File{Data: file.Data[:len(file.Data)/2]})
	thumbnail["width"], thumbnail["height"] = 90, 60
	whole["width"], whole["height"] = 1280, 853
	message["photo"] = []object{thumbnail, whole}
}

func (t *Telegram) getFileLocked(args form) (any, error) {
	id := args.Get("file_id")
	file, known := t.files[id]
	if !known {
		return nil, badRequest("invalid file_id")
	}
	if len(file.Data) > telegramMaxDownload {
		return nil, errFileTooBig
	}
	return object{"file_id": id, "file_unique_id": "unique_" + id, "file_size": len(file.Data), "file_path": "documents/" + id}, nil
}

func (t *Telegram) serveDownload(w http.ResponseWriter, r *http.Request) {
	w, answered := t.intercept(w, Downloading, writeTelegramFault)
	if answered {
		return
	}
	var file File
	var known bool
	t.locked(func() { file, known = t.files[r.PathValue("id")] })
	if !known || len(file.Data) > telegramMaxDownload || r.PathValue("bot") != "bot"+TelegramToken {
		t.refuse(w, "download", errNoSuchPath)
		return
	}
	file.serve(w)
}

func (t *Telegram) sendDocumentLocked(args form) (any, error) {
	return t.sendFileLocked(args, "document")
}

func (t *Telegram) sendPhotoLocked(args form) (any, error) { return t.sendFileLocked(args, "photo") }

func (t *Telegram) sendFileLocked(args form, field string) (any, error) {
	post, err := readFormatted(args, "caption")
	file, attached := args.files[field]
	file.IsPicture = field == "photo"
	switch {
	case err != nil:
	case !attached:
		err = badRequest("there is no %s in the request", field)
	case len(file.Data) == 0:
		err = badRequest("file must be non-empty")
	case len(file.Data) > telegramMaxUpload:
		err = telegramError("Request Entity Too Large")
	case utf8.RuneCountInString(post.Text) > telegramMaxCaption:
		err = badRequest("message caption is too long")
	case file.IsPicture:
		err = checkPhoto(file.Data)
	}
	if err != nil {
		return nil, err
	}
	post.File = &file
	return t.publishLocked(args, post)
}

func checkPhoto(data []byte) error {
	if len(data) > telegramMaxPhoto {
		return badRequest("file of size %d bytes is too big for a photo; the maximum size is %d bytes", len(data), telegramMaxPhoto)
	}
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err == nil && (size.Width+size.Height > 10000 || max(size.Width, size.Height) > 20*min(size.Width, size.Height)) {
		return badRequest("PHOTO_INVALID_DIMENSIONS")
	}
	if _, _, err := image.Decode(bytes.NewReader(data)); err != nil {
		return badRequest("IMAGE_PROCESS_FAILED")
	}
	return nil
}
