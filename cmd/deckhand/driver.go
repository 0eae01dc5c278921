package main

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/alecthomas/kong"

	"deckhand/sandbox"
	"deckhand/sandbox/docker"
	"deckhand/sandbox/kube"
)

// drivers has what can run sandboxes, by its name in DECKHAND_SANDBOX.
var drivers = map[string]sandbox.DriverFlags{
	"docker":     imageBuilder,
	"kubernetes": &kube.Flags{},
}

// imageBuilder serves `deckhand image`, whichever driver is chosen.
var imageBuilder = &docker.Flags{}

func driverNames() []string { return slices.Sorted(maps.Keys(drivers)) }

func driverFlags() (all kong.Plugins) {
	for _, name := range driverNames() {
		all = append(all, drivers[name])
	}
	return all
}

type imageCommand struct{}

func (imageCommand) Run(ctx context.Context, s *settings) error {
	options := s.driverOptions()
	if drivers[s.Driver] != imageBuilder {
		options.Image = "" // which names the copy in a registry; this builds the one to push there
	}
	driver, err := imageBuilder.Open(ctx, options, "") // which builds or pulls the image
	if err != nil {
		return err
	}
	_ = driver.Close()
	_, err = fmt.Println(options.ImageName())
	return err
}
