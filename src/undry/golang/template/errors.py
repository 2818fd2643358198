"""What goes wrong in a template."""


class TemplateError(Exception):
    """A template cannot be parsed or executed. `message` follows Go's wording, so that it can be searched for."""

    def __init__(self, message: str, line: int = 0, expression: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.line = line
        self.expression = expression

    def locate(self, line: int, expression: str = "") -> None:
        """Record the place, unless an inner expression already has."""
        if not self.line:
            self.line = line
            self.expression = expression

    def __str__(self) -> str:
        return f"at <{self.expression}>: {self.message}" if self.expression else self.message


class MissingKeyError(TemplateError):
    """A map lacks the key, or the value is no map."""

    def __init__(self, message: str, key: str, *, in_map: bool) -> None:
        super().__init__(message)
        self.key, self.in_map = key, in_map


class TemplateLimitError(TemplateError):
    """A template used up its budget. `limit` names the field of `Budget`."""

    def __init__(self, message: str, limit: str = "") -> None:
        super().__init__(message)
        self.limit = limit


class FunctionError(Exception):
    """A template function refuses its arguments: an error or a panic in Go."""
