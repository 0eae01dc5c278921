package docker

import (
	"context"
	"errors"
	"strings"

	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/volume"

	"deckhand/store"
)

// Erase implements [sandbox.Driver].
func (d *Driver) Erase(ctx context.Context, key string) error {
	return d.client.VolumeRemove(ctx, d.name(key), true) // with force, one that is not there is no error
}

// Workspaces implements [sandbox.Driver].
func (d *Driver) Workspaces(ctx context.Context, person store.Person) ([]string, error) {
	return d.volumes(ctx, func(owner store.Person) bool { return owner == person })
}

// Unlabelled returns the keys of the volumes that do not say whose they are.
func (d *Driver) Unlabelled(ctx context.Context) ([]string, error) { return d.Workspaces(ctx, "") }

// RemoveWorkspaces erases every volume of an installation that was only temporary.
func (d *Driver) RemoveWorkspaces(ctx context.Context) error {
	keys, err := d.volumes(ctx, func(store.Person) bool { return true })
	for _, key := range keys {
		err = errors.Join(err, d.Erase(ctx, key))
	}
	return err
}

// volumes knows the installation's by their names, which even one with no labels has.
func (d *Driver) volumes(ctx context.Context, matches func(owner store.Person) bool) (keys []string, err error) {
	list, err := d.client.VolumeList(ctx, volume.ListOptions{Filters: filters.NewArgs(filters.Arg("name", d.name("")))})
	for _, v := range list.Volumes {
		if key, ours := strings.CutPrefix(v.Name, d.name("")); ours && matches(store.Person(v.Labels[personLabel])) {
			keys = append(keys, key)
		}
	}
	return keys, err
}
