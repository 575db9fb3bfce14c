# Bash completion for kscript. Recipes and options come from the program's own help.

_kscript() {
  local program=${1/#\~/$HOME} word=$2 before=$3 recipes recipe help choices
  recipes=$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z_]\{1,\}\)  .*/\1/p')
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    mapfile -t COMPREPLY < <(compgen -W "$recipes -i -e --help --version" -- "$word")
    return
  fi
  # Asking for a recipe's help runs it, so a file is never asked: only a shipped recipe of its name.
  recipe=${COMP_WORDS[1]##*/}
  recipe=${recipe%.lua}
  grep -qxF -- "$recipe" <<<"$recipes"$'\n-i' || return 0
  [[ $before == --cache ]] && before=--l2 # the help lists only its present name
  help=$("$program" "$recipe" --help 2>/dev/null)
  choices=$(awk -v option="$before" '$1 == option && $2 ~ /^[{]/ { gsub(/[{},]/, " ", $2); print $2 }' <<<"$help")
  if [[ -z $choices && $word == -* ]]; then
    choices=$(sed -n 's/^   \(-h, \)\{0,1\}\(--[a-z0-9-]*\).*/\2/p' <<<"$help")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _kscript kscript
