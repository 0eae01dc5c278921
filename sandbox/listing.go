package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Entry describes a regular file in the sandbox.
type Entry struct {
	Path     string
	Size     int64
	Modified time.Time
}

// Version changes whenever the file is written.
func (e Entry) Version() string { return fmt.Sprintf("%d@%d", e.Size, e.Modified.UnixNano()) }

// Find lists, by name, the regular files at or under the given absolute paths: the
// newest of them, if there are more than limit. It skips hidden files and folders, and paths that do not exist.
func (b *Box) Find(ctx context.Context, limit int, roots ...string) ([]Entry, error) {
	script := "find -L"
	for _, root := range roots {
		script += " " + Quote(root)
	}
	script += ` \( -name '.*' -o -name __pycache__ -o -name node_modules \) ` + exceptRoots(roots) +
		` -prune -o -type f -printf '%s %T@ %p\0' 2>/dev/null | sort -zk2,2nr | head -zn ` + strconv.Itoa(limit)
	outcome, err := b.Shell(ctx, "/", script, callTimeout)
	if err != nil {
		return nil, err
	}
	if outcome.Cut != NotCut {
		return nil, errors.New("listing files took too long")
	}
	if outcome.Status != 0 || outcome.Signal != "" { // or a list that was cut would pass for the whole
		return nil, errors.New("listing files was cut short")
	}
	var entries []Entry
	for line := range strings.SplitSeq(outcome.Output, "\x00") {
		var entry Entry
		var seconds, fraction int64
		fields := strings.SplitN(line, " ", 3)
		if _, err := fmt.Sscanf(line, "%d %d.%9d", &entry.Size, &seconds, &fraction); err == nil && len(fields) == 3 {
			entry.Path, entry.Modified = fields[2], time.Unix(seconds, fraction)
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return entries, nil
}

// exceptRoots keeps a path that was asked for by name from being skipped as hidden.
func exceptRoots(roots []string) string {
	literal := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)
	var tests []string
	for _, root := range roots {
		tests = append(tests, "! -path "+Quote(literal.Replace(root)))
	}
	return strings.Join(tests, " ")
}

// Tree is what a file or a folder holds, but for all that is hidden.
type Tree struct {
	// Root has no symbolic link in it.
	Root string
	// Files are regular, and Links are symbolic and not followed. Their paths are relative to Root, and empty for Root itself.
	Files []Entry
	Links []string
}

// Tree lists up to limit files and links, by name.
func (b *Box) Tree(ctx context.Context, root string, limit int) (Tree, error) {
	const missing = 3
	script := fmt.Sprintf(`root=$(realpath -e -- %s 2>/dev/null) || exit %d; printf '%%s\0' "$root"
find "$root" ! -samefile "$root" -name '.*' -prune -o -type f,l -printf '%%y %%s %%P\0' 2>/dev/null | sort -zk3 | head -zn %d`, Quote(root), missing, limit)
	outcome, err := b.Shell(ctx, "/", script, callTimeout)
	switch {
	case err != nil:
		return Tree{}, err
	case outcome.Status == missing:
		return Tree{}, fs.ErrNotExist
	case outcome != Outcome{Output: outcome.Output}:
		return Tree{}, errors.New("listing files was cut short")
	}
	lines := strings.Split(outcome.Output, "\x00")
	tree := Tree{Root: lines[0]}
	for _, line := range lines[1:] {
		if fields := strings.SplitN(line, " ", 3); len(fields) == 3 && fields[0] == "l" {
			tree.Links = append(tree.Links, fields[2])
		} else if len(fields) == 3 {
			size, _ := strconv.ParseUint(fields[1], 10, 48) // too large a size is read as the largest
			tree.Files = append(tree.Files, Entry{Path: fields[2], Size: int64(size)})
		}
	}
	return tree, nil
}
