package sandbox

import (
	"errors"
	"fmt"
	"io"
)

// Furnished is where [Config.Furniture] is unpacked. It goes with the container, so it is
// never out of date and takes none of the workspace. It is hidden from `rm -rf /tmp/*`.
const Furnished = "/tmp/.deckhand"

func (b *Box) furnish(archive []byte) error {
	if len(archive) == 0 {
		return nil
	}
	unpacker, err := b.Pipe(fmt.Sprintf("mkdir -p %[1]s && head -c %[2]d | tar -xzm -C %[1]s 2>&1 && echo unpacked", Furnished, len(archive)))
	if err != nil {
		return err
	}
	defer func() { _ = unpacker.Close() }()
	defer b.deadline()()
	_, writeErr := unpacker.Write(archive)
	if said, err := io.ReadAll(io.LimitReader(unpacker, 500)); string(said) != "unpacked\n" {
		return errors.Join(fmt.Errorf("unpacking the skills: %s", said), writeErr, err)
	}
	return nil
}
