//! Lacuna finds the blanks in a document and fills them with a Blank Language Model.
