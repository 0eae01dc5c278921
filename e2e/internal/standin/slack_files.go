package standin

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
)

type slackFile struct {
	File
	id, subtype string
	// promised is the length that an unfinished upload announced, and else zero.
	promised int
	// overrides are the fields in which its description differs from an upload's.
	overrides object
}

func (s *Slack) addFileLocked(file File) *slackFile {
	stored := &slackFile{File: file, id: fmt.Sprintf("F%04d", s.nextLocked())}
	s.files[stored.id] = stored
	return stored
}

func (s *Slack) describeFile(file *slackFile) object {
	// The name in the address is only for show, and Slack tidies it too.
	link := s.root + "/files-pri/" + file.id + "/" + url.PathEscape("file"+path.Ext(file.Name))
	described := object{
		"id": file.id, "name": file.Name, "title": file.Name, "size": len(file.Data), "mode": "hosted",
		"mimetype": file.mediaType(), "filetype": strings.TrimPrefix(path.Ext(file.Name), "."),
		"subtype": file.subtype, "file_access": "visible", "url_private": link, "url_private_download": link,
	}
	maps.Copy(described, file.overrides)
	return described
}

func (s *Slack) fileInfoLocked(args form) (object, error) {
	file := s.files[args.Get("file")]
	if file == nil {
		return nil, slackError("file_not_found")
	}
	return object{"file": s.describeFile(file)}, nil
}

func (s *Slack) serveDownload(w http.ResponseWriter, r *http.Request) {
	w, answered := s.intercept(w, Downloading, writeSlackFault)
	if answered {
		return
	}
	var file *File
	s.locked(func() {
		stored := s.files[r.PathValue("id")]
		switch {
		case bearer(r) != SlackBotToken:
			s.refuseLocked("download", slackError("invalid_auth"))
		case stored == nil:
			s.refuseLocked("download", slackError("file_not_found"))
		case slices.Contains(s.scopes, "files:read"):
			file = new(stored.File)
		}
	})
	if file == nil {
		http.Redirect(w, r, "/signin?redir="+url.QueryEscape(r.URL.Path), http.StatusFound)
		return
	}
	file.serve(w)
}

func (s *Slack) beginUploadLocked(args form) (object, error) {
	length, err := strconv.Atoi(args.Get("length"))
	if err != nil || length <= 0 || args.Get("filename") == "" {
		return nil, slackError("invalid_arguments: needs a filename and a length above 0")
	}
	file := s.addFileLocked(File{Name: args.Get("filename")})
	file.promised = length
	return object{"file_id": file.id, "upload_url": s.root + "/upload/" + file.id}, nil
}

func (s *Slack) serveUpload(w http.ResponseWriter, r *http.Request) {
	data := readForm(r).files["file"].Data
	w, answered := s.intercept(w, Uploading, writeSlackFault)
	if answered {
		return
	}
	status := http.StatusOK
	s.locked(func() {
		file := s.files[r.PathValue("id")]
		if file == nil || file.promised == 0 || file.promised != len(data) {
			s.refuseLocked("upload", fmt.Errorf("no upload of %d bytes was announced", len(data)))
			status = http.StatusBadRequest
			return
		}
		file.Data, file.IsPicture = data, strings.HasPrefix(http.DetectContentType(data), "image/")
	})
	w.WriteHeader(status)
}

func (s *Slack) completeUploadLocked(args form) (object, error) {
	var named []object
	if json.Unmarshal([]byte(args.Get("files")), &named) != nil || len(named) == 0 {
		return nil, slackError("invalid_arguments: needs files")
	}
	at, err := s.placeLocked(args.Get("channel_id"), args.Get("thread_ts"))
	if err != nil {
		return nil, err
	}
	comment := args.Get("initial_comment")
	for _, entry := range named {
		file := s.files[stringAt(entry, "id")]
		if file == nil || file.promised == 0 || file.Data == nil {
			return nil, slackError("file_not_found")
		}
		file.promised = 0
		var view slackView
		post := Post{Text: view.mrkdwn(comment, false), Raw: comment, File: new(file.File)}
		post.Pings = view.pings
		s.publishLocked(at, post, object{"subtype": "file_share", "text": comment, "files": []object{s.describeFile(file)}})
	}
	return object{"files": named}, nil
}
