# docs/install.md says what each target installs, and where.
.PHONY: build lint pins

build:
	@scripts/build

lint:
	@scripts/lint

pins:
	@scripts/pins
