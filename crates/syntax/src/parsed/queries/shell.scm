; Tokens
(variable_name) @identifier
((variable_name) @number (#match? @number "^[0-9]+$"))
(comment) @comment
[(string) (raw_string) (ansi_c_string) (heredoc_body) (heredoc_start) (heredoc_end)] @string
[(command_substitution) (arithmetic_expansion)] @code
[(number) (file_descriptor)] @number
[(special_variable_name) (test_operator)] @keyword
(command_name (word) @free (#match? @free "^[A-Za-z_][-A-Za-z0-9_:.]*$"))
; A word with `_` in it is likelier to name a function, as after `trap`, than to be text.
(command argument: (word) @free (#match? @free "^[A-Za-z0-9]*_[A-Za-z0-9_]*$"))

; Definitions
(function_definition name: (word) @name @free) @define.function

; Imports
(command name: (_) @_source . argument: (word) @module @path (#any-of? @_source "source" "."))
(command name: (_) @_source . argument: (string . (string_content) .) @module @path (#any-of? @_source "source" "."))

; Variables are the file's, unless a function declares them.
(variable_assignment name: (variable_name) @name) @bind.global
(variable_assignment name: (subscript name: (_) @written))
(for_statement variable: (_) @name @bind.global)
(declaration_command ["local" "declare" "typeset"] (variable_assignment name: (variable_name) @name) @bind.after_once)
(declaration_command ["local" "declare" "typeset"] (variable_name) @name @bind.after_once)

; What a syntax error leaves of a definition
(ERROR "function" . (word) @free @name @define.function)
