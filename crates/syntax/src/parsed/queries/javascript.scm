; What JavaScript adds to ecmascript.scm.

(formal_parameters (_) @name @bind.argument)
(class_declaration name: (_) @name (class_heritage (_) @base))
(class name: (_) @name (class_heritage (_) @base))
(field_definition property: [(property_identifier) (private_property_identifier)] @name value: (_)? @value) @define.member
(field_definition property: [(property_identifier) (private_property_identifier)] @name value: (arrow_function)) @define.function
(assignment_expression left: (member_expression object: (this) property: (_) @name) right: (_) @value) @define.attribute
