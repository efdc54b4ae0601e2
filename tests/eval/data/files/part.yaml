depth: 2
twice: !ref <depth> * 2
