; What JSX adds. A tag in lower case is HTML's, and any other is a component.

(jsx_opening_element name: (identifier) @keyword (#match? @keyword "^[a-z]"))
(jsx_closing_element name: (identifier) @keyword (#match? @keyword "^[a-z]"))
(jsx_self_closing_element name: (identifier) @keyword (#match? @keyword "^[a-z]"))
