package sandbox

import (
	"errors"
	"fmt"
	"io"
)

// SuppliesRoot is where [Config.Supplies] are unpacked. It is removed with the container, so it is never
// out of date and takes none of the workspace. The dot hides it from `rm -rf /tmp/*`.
const SuppliesRoot = "/tmp/.deckhand"

func (b *Box) unpack(archive []byte) error {
	unpacker, err := b.Pipe(fmt.Sprintf("mkdir -p %[1]s && head -c %[2]d | tar -xzm -C %[1]s 2>&1 && echo unpacked", SuppliesRoot, len(archive)))
	if err != nil {
		return err
	}
	defer func() { _ = unpacker.Close() }()
	defer b.deadline()()
	_, writeErr := unpacker.Write(archive)
	if output, err := io.ReadAll(io.LimitReader(unpacker, 500)); string(output) != "unpacked\n" {
		return errors.Join(fmt.Errorf("unpacking the operator's files: %s", output), writeErr, err)
	}
	return nil
}
