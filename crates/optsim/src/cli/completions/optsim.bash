# Completions of optsim for bash, from `optsim completions bash`.

# Offers the arguments that start with $stem. bash replaces only $tail, which starts after any `=` or open quote.
_optsim_offer() {
  local candidate
  for candidate; do
    [[ $candidate == "$stem"* ]] && COMPREPLY+=("$tail${candidate#"$stem"}")
  done
}

_optsim_passes() {
  local pass
  stem=${stem##*[,(\'\"]}
  for pass in @PASSES@; do
    # Outside quotes, angle brackets would redirect.
    [[ $word == *[\'\"]* ]] || printf -v pass %q "$pass"
    _optsim_offer "$pass"
  done
  compopt -o nospace +o default 2>/dev/null
}

_optsim() {
  local line=${COMP_LINE:0:COMP_POINT} tail=$2 words flag=
  read -ra words <<<"$line"
  [[ $line == *' ' ]] && words+=('')
  local last=$((${#words[@]} - 1))
  local command=${words[1]} word=${words[last]} stem=${words[last]}
  COMPREPLY=()

  if [[ $word == -*=* ]]; then
    flag=${word%%=*} stem=${word#*=}
  elif [[ ${words[last - 1]} == -* ]]; then
    flag=${words[last - 1]}
  fi
  flag=${flag#-}
  case $command:${flag#-} in
    @VALUES@
  esac

  local flags=(@COMMON_FLAGS@)
  [[ $command == prepare || $command == completions ]] && flags=(-o -help)
  case $command in
    @COMMAND_FLAGS@
  esac

  if [[ $word == -*=* ]]; then
    _optsim_offer true false
  elif [[ $word == -* ]]; then
    # A flag takes one dash or two, so the dashes that were typed stay.
    flags=("${flags[@]#-}") stem=${word#-} stem=${stem#-}
    _optsim_offer "${flags[@]#-}"
  elif ((last == 1)); then
    _optsim_offer @COMMANDS@
    # With no reply, bash offers files by itself.
    if ((${#COMPREPLY[@]})); then
      compopt -o filenames 2>/dev/null
      while read -r word; do COMPREPLY+=("$word"); done < <(compgen -f -- "$tail")
    fi
  elif [[ $command == completions ]]; then
    _optsim_offer @SHELLS@
  fi
}

complete -o default -F _optsim optsim
