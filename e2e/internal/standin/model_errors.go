package standin

import (
	"fmt"
	"net/http"
)

// modelError is a refusal in OpenAI's form.
type modelError struct {
	status               int
	code, param, message string
	// fair is set if a correct client meets it too.
	fair bool
}

var (
	errWrongKey = &modelError{status: http.StatusUnauthorized, code: "invalid_api_key", message: "Incorrect API key provided."}
	errNoVision = decline("messages", "Invalid content type. image_url is only supported by certain models.")
)

func invalid(param, format string, args ...any) *modelError {
	return &modelError{status: http.StatusBadRequest, param: param, message: fmt.Sprintf(format, args...)}
}

func decline(param, message string) *modelError {
	return &modelError{status: http.StatusBadRequest, param: param, message: message, fair: true}
}

func unknownModel(name string) *modelError {
	message := fmt.Sprintf("The model `%s` does not exist or you do not have access to it.", name)
	return &modelError{status: http.StatusNotFound, code: "model_not_found", message: message}
}

func (e *modelError) Error() string { return e.message }

func (e *modelError) body() object {
	body := object{"message": e.message, "type": "invalid_request_error", "param": nil, "code": nil}
	if e.param != "" {
		body["param"] = e.param
	}
	if e.code != "" {
		body["code"] = e.code
	}
	return object{"error": body}
}
