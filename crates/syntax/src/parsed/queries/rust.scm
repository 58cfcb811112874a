; Tokens
[(identifier) (metavariable)] @identifier
(shorthand_field_identifier) @shorthand
(shorthand_field_initializer (identifier) @shorthand)
(type_identifier) @tag
(field_identifier) @key
(self) @this
(crate) @crate
(super) @outer_module
(_ path: (self) @this_module)
(use_wildcard (self) @this_module)
[(primitive_type) (mutable_specifier) (lifetime) (label) (fragment_specifier)] @keyword
[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal) (char_literal)] @string
[(integer_literal) (float_literal)] @number
(token_tree (string_literal (string_content) @format))
((type_identifier) @this (#eq? @this "Self"))
(scoped_identifier path: (identifier) @free)
(scoped_identifier path: (identifier) @this (#eq? @this "Self"))
(macro_invocation macro: (identifier) @macro)
; The parser is given a macro's call without its `!`.
((call_expression function: (identifier) @macro) @_call (#match? @_call "^\\w+!"))
((call_expression arguments: (_ (string_literal (string_content) @format))) @_call (#match? @_call "^[\\w:]+!"))
(field_initializer field: (field_identifier) @field @expects)
(field_pattern name: (field_identifier) @field @expects)
(attribute (identifier) @macro)

; Expressions
(field_expression field: (field_identifier) @member)
(scoped_identifier path: (_) name: (identifier) @scoped)
(scoped_type_identifier path: (_) name: (type_identifier) @scoped)
(scoped_type_identifier path: (identifier) @free)
(scoped_type_identifier path: (identifier) @this (#eq? @this "Self"))
(field_expression field: (integer_literal) @position)
(arguments) @arguments
[(generic_type) (generic_function) (generic_type_with_turbofish) (parenthesized_expression) (struct_expression)
 (dynamic_type) (abstract_type)] @through
[(reference_type) (reference_expression)] @through
(mutable_specifier) @aside
(lifetime) @aside
(assignment_expression left: (_) @written)
(compound_assignment_expr left: (_) @written)
; A macro's arguments are only tokens.
(token_tree "." @joins)
(token_tree "::" @joins)

; Types
(type_arguments) @type_arguments
(type_binding) @last
[(tuple_type) (tuple_expression) (tuple_pattern) (tuple_struct_pattern) (ordered_field_declaration_list)] @tuple
(ordered_field_declaration_list [(visibility_modifier) (attribute_item)] @aside)
[(array_type) (array_expression) (slice_pattern)] @list
(index_expression) @index
(index_expression (range_expression) @aside) @union
[(try_expression) (await_expression)] @unwrap
[(unary_expression) (pointer_type) (bounded_type) (unsafe_block) (expression_statement) (bracketed_type) (qualified_type)] @through
(binary_expression) @operator
[(block) (else_clause) (match_expression) (match_arm) (type_cast_expression)] @last
(match_block) @union
(if_expression condition: (_) @aside) @union
(match_expression value: (_) @expects)
(match_arm) @element
(struct_expression name: (_) @variant)
(struct_pattern type: (_) @variant)
(tuple_struct_pattern type: (_) @variant)
[(closure_parameters) (parameters)] @inputs
(parameter type: (_) @expects) @declared
(function_type) @function
(_ return_type: (_) @result)
(closure_expression body: (_) @returned)

; Definitions
(function_item name: (_) @name return_type: (_)? @type) @define.function @bind.block
(function_signature_item name: (_) @name return_type: (_)? @type) @define.function
(impl_item type: (_) @qualifier body: (declaration_list (function_item name: (_) @name)))
(impl_item type: (_) @qualifier body: (declaration_list (const_item name: (_) @name)))
(impl_item type: (_) @qualifier body: (declaration_list (type_item name: (_) @name)))
(impl_item trait: (_) @base type: [(type_identifier) @name (generic_type type: (type_identifier) @name)]) @define.extension
(struct_item name: (_) @name) @define.struct
(union_item name: (_) @name) @define.union
(enum_item name: (_) @name) @define.enum
(enum_variant name: (_) @name) @define.enumerator
(trait_item name: (_) @name) @define.interface
(trait_item name: (_) @name bounds: (trait_bounds (_) @base))
(type_item name: (_) @name type: (_) @type) @define.typedef
(associated_type name: (_) @name) @define.typedef
(mod_item name: (_) @name body: (_)) @define.namespace
(mod_item name: (_) @name @module !body) @define.import_module
(macro_definition name: (_) @name) @define.macro
(token_tree "fn" . (identifier) @name @define.function)
(token_tree "struct" . (identifier) @name @define.struct)
(struct_item name: (_) @name body: (ordered_field_declaration_list) @type)
(enum_variant name: (_) @name body: (ordered_field_declaration_list) @type)
(type_parameter name: (_) @name bounds: (_ (_) @base))
(field_declaration name: (_) @name type: (_) @type) @define.member
(const_item name: (_) @name type: (_) @type) @define.variable @bind.block
(static_item name: (_) @name type: (_) @type) @define.variable @bind.block
(struct_item type_parameters: (_ (type_parameter name: (_) @name) @define.type_parameter))
(enum_item type_parameters: (_ (type_parameter name: (_) @name) @define.type_parameter))
(type_item type_parameters: (_ (type_parameter name: (_) @name) @define.type_parameter))
(trait_item type_parameters: (_ (type_parameter name: (_) @name) @define.type_parameter))
(function_item type_parameters: (_ (type_parameter name: (_) @name) @define.type_parameter))

; Imports
(use_declaration argument: (scoped_identifier name: (identifier) @name) @type @define.import)
(use_list (scoped_identifier name: (identifier) @name) @type @define.import)
(use_list (identifier) @name @type @define.import)
(use_as_clause path: (_) @type alias: (_) @name) @define.import
(scoped_use_list path: [(identifier) @name (scoped_identifier name: (identifier) @name)] @type list: (_ (self))) @define.import
(use_wildcard (_) @type) @define.import_all
; Each item of a list goes on from the path before the list.
(scoped_use_list path: (_) @expects)
(scoped_use_list list: (use_list [(identifier) (scoped_identifier) (scoped_use_list) (use_as_clause) (use_wildcard)] @scoped))
(use_list) @union
(use_declaration argument: (_ path: (_) @module))
(use_declaration argument: (use_wildcard (_) @module))

; Locals
[(block) (match_arm) (if_expression) (while_expression) (for_expression) (macro_rule)] @scope
(closure_expression) @function
(if_expression alternative: (_) @outside)
(for_expression pattern: (_) @name @bind.block value: (_) @outside @iterated)
(let_declaration pattern: (_) @name type: (_)? @type value: (_)? @value) @bind.after
(let_condition pattern: (_) @name value: (_) @value) @bind.after
(match_pattern . (_) @name @bind.block)
(parameter pattern: (_) @name type: (_) @type) @bind.argument
(closure_parameters (_pattern) @name @bind.argument)
(token_binding_pattern name: (_) @name) @bind.block
[(tuple_pattern) (tuple_struct_pattern) (struct_pattern) (field_pattern) (slice_pattern) (ref_pattern) (mut_pattern)
 (reference_pattern) (captured_pattern) (or_pattern)] @pattern
(tuple_struct_pattern type: (_) @use)
(struct_pattern type: (_) @use)
(field_identifier) @use
; A capital makes it a constant or a variant, such as `None`.
((identifier) @use (#match? @use "^[A-Z]"))

; What a syntax error leaves of a definition
(ERROR "fn" . [(identifier) (type_identifier)] @name @define.function)
(ERROR "struct" . [(identifier) (type_identifier)] @name @define.struct)
(ERROR "enum" . [(identifier) (type_identifier)] @name @define.enum)
(ERROR "trait" . [(identifier) (type_identifier)] @name @define.interface)
