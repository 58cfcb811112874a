; What TypeScript adds to ecmascript.scm.

; Tokens
(type_identifier) @tag
(predefined_type) @keyword
(this_type) @this
(template_literal_type) @string
(template_type) @code

; Expressions
(nested_type_identifier name: (_) @member)
(nested_identifier property: (_) @member)
[(type_annotation) (generic_type) (parenthesized_type) (non_null_expression)] @through

; Types
(type_arguments) @type_arguments
[(extends_clause) (readonly_type) (type_query) (satisfies_expression) (optional_type) (literal_type)] @through
(array_type) @list
(tuple_type) @tuple
[(union_type) (intersection_type)] @union
(as_expression) @last
[(required_parameter) (optional_parameter)] @declared
(required_parameter type: (_) @expects)
(optional_parameter type: (_) @expects)
(required_parameter pattern: (this)) @aside
(public_field_definition type: (_) @expects)
(_ return_type: (_) @result)

; Locals
[(function_type) (constructor_type) (call_signature) (construct_signature) (index_signature)] @function
(required_parameter pattern: (_) @name type: (_)? @type) @bind.argument
(optional_parameter pattern: (_) @name type: (_)? @type) @bind.argument
(index_signature name: (identifier) @name) @bind.argument
(variable_declarator name: (_) @name type: (_) @type @expects)
(variable_declarator name: (identifier) @name value: (_ return_type: (_) @type))
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name) @define.attribute
(optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name) @define.attribute
(required_parameter pattern: (identifier) @name value: (_) @value)

; Definitions
(function_declaration name: (_) @name return_type: (_) @type)
(method_definition name: (_) @name return_type: (_) @type)
(function_signature name: (_) @name return_type: (_)? @type) @define.function
(method_signature name: (property_identifier) @name return_type: (_)? @type) @define.function
(class_body (method_signature name: (property_identifier) @name) @define.signature)
(abstract_method_signature name: (property_identifier) @name return_type: (_)? @type) @define.function
(abstract_class_declaration name: (_) @name) @define.class @bind.block
(class_declaration name: (_) @name (class_heritage [(extends_clause) @base (implements_clause (_) @base)]))
(abstract_class_declaration name: (_) @name (class_heritage [(extends_clause) @base (implements_clause (_) @base)]))
(interface_declaration name: (_) @name) @define.interface
(interface_declaration name: (_) @name (extends_type_clause type: (_) @base))
(type_alias_declaration name: (_) @name value: (_) @type) @define.typedef
(object_type) @define.struct
(enum_declaration name: (_) @name) @define.enum @bind.block
(enum_body name: (property_identifier) @name @define.enumerator)
(enum_assignment name: (property_identifier) @name) @define.enumerator
(internal_module name: [(identifier) (nested_identifier)] @name) @define.namespace
(module name: [(identifier) (nested_identifier)] @name) @define.namespace
(nested_identifier) @pattern
(internal_module body: (_) @unscoped)
(module body: (_) @unscoped)
(ambient_declaration (statement_block) @unscoped)
(property_signature name: (property_identifier) @name type: (_)? @type) @define.member
(public_field_definition name: [(property_identifier) (private_property_identifier)] @name type: (_)? @type value: (_)? @value) @define.member
(public_field_definition name: [(property_identifier) (private_property_identifier)] @name value: (arrow_function)) @define.function
(type_parameter name: (_) @name) @define.type_parameter
(type_parameter name: (_) @name (constraint (_) @base))
(interface_declaration name: (_) @name body: (_ (call_signature) @value))

; What a syntax error leaves of a definition
(ERROR "class" . [(identifier) (type_identifier)] @name @define.class)
(ERROR "interface" . [(identifier) (type_identifier)] @name @define.interface)
(ERROR "type" . [(identifier) (type_identifier)] @name @define.typedef)
