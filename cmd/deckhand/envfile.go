package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/joho/godotenv"
)

// loadEnvFile fills in what the environment leaves unset. In both, an empty value counts as unset.
func loadEnvFile(path string) error {
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); value == "" {
			_ = os.Unsetenv(name)
		}
	}
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		return nil // a folder of that name is somebody's Python environment
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	values, err := godotenv.Unmarshal(strings.TrimPrefix(string(content), "\uFEFF"))
	if err != nil { // the parser's own message quotes the file, secrets and all
		return fmt.Errorf("%s cannot be read: each line takes NAME=value, with any quotes closed", path)
	}
	for name, value := range values {
		if name != "" && value != "" && os.Getenv(name) == "" {
			err = errors.Join(err, os.Setenv(name, value))
		}
	}
	return err
}

func appendLine(path, line string) error {
	if before, _ := os.ReadFile(path); len(before) > 0 && before[len(before)-1] != '\n' {
		line = "\n" + line
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, line)
	return errors.Join(err, file.Close())
}
