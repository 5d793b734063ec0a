#compdef optsim
# Completions of optsim for zsh, from `optsim completions zsh`.

_optsim_passes() {
  compset -P '*[,(]'
  compadd -S '' -- @PASSES@
}

_optsim() {
  local -a subcommands=(
    @COMMANDS@)
  local -a flags=(
      @COMMON_FLAGS@)
  [[ $words[2] == prepare ]] && flags=(${(M)flags:#\*-(o=|help)\[*})
  case $words[2] in
    @COMMAND_FLAGS@
  esac

  if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then
    _describe command subcommands
    _files
  elif [[ $words[2] == completions ]]; then
    compadd @SHELLS@
  else
    _arguments $flags '*:file:_files'
  fi
}

# The file works both from a folder of $fpath, and when it is sourced.
if [[ $funcstack[1] == _optsim ]]; then
  _optsim "$@"
else
  compdef _optsim optsim
fi
