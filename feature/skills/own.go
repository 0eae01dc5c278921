package skills

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// The operator's skills take up memory in every sandbox.
const maxSkills, maxFiles, maxBytes = 200, 2000, 16 << 20

// packer gathers files into an archive.
type packer struct {
	*tar.Writer
	files, bytes int64
}

// addOwn reports every skill that is at fault, so that one start shows them all.
func (s *Plugin) addOwn(dir string) error {
	folders, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	p, count := &packer{Writer: tar.NewWriter(compressed)}, 0
	for _, folder := range folders {
		name, place := folder.Name(), filepath.Join(dir, folder.Name())
		if _, absent := os.Stat(filepath.Join(place, manifest)); isLeftOut(name) || absent != nil && !errors.Is(absent, fs.ErrPermission) {
			continue
		}
		// The folder itself may be a link. One within it that leads out could carry a secret into every sandbox.
		root, failure := os.OpenRoot(place)
		if count++; failure == nil {
			if failure = s.add(ownDir, name, root.FS()); failure == nil {
				failure = p.pack(path.Join(path.Base(ownDir), name), root.FS(), ".", 0)
			}
			_ = root.Close()
		}
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", place, failure))
		}
	}
	if count == 0 || count > maxSkills {
		return fmt.Errorf("%s has %d folders with a %s, and should have 1 to %d", dir, count, manifest, maxSkills)
	}
	if err == nil {
		err = errors.Join(p.Close(), compressed.Close())
	}
	s.archive = archive.Bytes()
	return err
}

func isLeftOut(name string) bool {
	return strings.HasPrefix(name, ".") || name == "__pycache__" || name == "node_modules"
}

// pack adds a file or a folder. It follows links, so it counts the depth.
func (p *packer) pack(to string, files fs.FS, name string, depth int) error {
	info, err := fs.Stat(files, name)
	if err != nil {
		return err
	}
	if p.files, p.bytes = p.files+1, p.bytes+info.Size(); p.files > maxFiles || p.bytes > maxBytes || depth > 16 {
		return fmt.Errorf("%s takes the skills past %d files, %d MiB or 16 levels of folders", name, maxFiles, maxBytes>>20)
	}
	if info.IsDir() {
		entries, err := fs.ReadDir(files, name)
		for _, entry := range entries {
			if err == nil && !isLeftOut(entry.Name()) {
				err = p.pack(to, files, path.Join(name, entry.Name()), depth+1)
			}
		}
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", name)
	}
	content, err := fs.ReadFile(files, name)
	if err != nil {
		return err
	}
	header := &tar.Header{Name: path.Join(to, name), Mode: int64(0o444 | info.Mode()&0o111), Size: int64(len(content))}
	if err = p.WriteHeader(header); err == nil {
		_, err = p.Write(content)
	}
	return err
}
