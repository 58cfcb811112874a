<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
<ShortName>Refscope</ShortName>
<Description>Search the source at {{ origin }}</Description>
<InputEncoding>UTF-8</InputEncoding>
<Url type="text/html" template="{{ origin }}{{ search }}{searchTerms}"/>
</OpenSearchDescription>
