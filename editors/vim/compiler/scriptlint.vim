" Copy to ~/.vim/compiler/ or ~/.config/nvim/compiler/, then `:compiler scriptlint` and `:make`.
if exists('current_compiler')
  finish
endif
let current_compiler = 'scriptlint'

CompilerSet makeprg=scriptlint\ --output-format\ concise
CompilerSet errorformat=%f:%l:%c:\ %trror%m,%f:%l:%c:\ %tarning%m,scriptlint:\ %m,%-G%.%#
