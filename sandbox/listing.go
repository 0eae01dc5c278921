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
func (f *Files) Find(ctx context.Context, limit int, roots ...string) ([]Entry, error) {
	literal := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)
	var paths, exceptRoots string
	for _, root := range roots {
		paths += " " + Quote(root)
		exceptRoots += " ! -path " + Quote(literal.Replace(root)) // what was asked for by name is not skipped as hidden
	}
	records, err := f.list(ctx, `find -L`+paths+` \( -name '.*' -o -name __pycache__ -o -name node_modules \)`+exceptRoots+
		` -prune -o -type f -printf '%s %T@ %p\0' 2>/dev/null | sort -zk2,2nr | head -zn `+strconv.Itoa(limit))
	var entries []Entry
	for _, record := range records {
		var size, seconds, fraction int64
		fields := strings.SplitN(record, " ", 3)
		if _, err := fmt.Sscanf(record, "%d %d.%9d", &size, &seconds, &fraction); err == nil && len(fields) == 3 {
			entries = append(entries, Entry{Path: fields[2], Size: size, Modified: time.Unix(seconds, fraction)})
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return entries, err
}

// missingStatus is how a listing script says that there is nothing at its path.
const missingStatus = 3

// list runs a script whose records end in NUL. It gives none unless it has all, or a list that was cut would pass for the whole.
func (f *Files) list(ctx context.Context, script string) ([]string, error) {
	switch outcome, err := f.launcher.script(ctx, script); {
	case err != nil:
		return nil, err
	case outcome.Cut != NotCut:
		return nil, errors.New("listing files took too long")
	case outcome.Status == missingStatus:
		return nil, fs.ErrNotExist
	case outcome.Status != 0 || outcome.Signal != "":
		return nil, errors.New("listing files was cut short")
	default:
		return strings.Split(outcome.Output, "\x00"), nil
	}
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
func (f *Files) Tree(ctx context.Context, root string, limit int) (Tree, error) {
	script := fmt.Sprintf(`root=$(realpath -e -- %s 2>/dev/null) || exit %d; printf '%%s\0' "$root"
find "$root" ! -samefile "$root" -name '.*' -prune -o -type f,l -printf '%%y %%s %%P\0' 2>/dev/null | sort -zk3 | head -zn %d`, Quote(root), missingStatus, limit)
	lines, err := f.list(ctx, script)
	if err != nil {
		return Tree{}, err
	}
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
