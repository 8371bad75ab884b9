# shellcheck shell=bash
# Bash completion for ibatlas.

# Sets `offers` to what may follow the option $2 of the command $1: words, :file, :folder, or :text
# for a value that cannot be guessed. An option without a value leaves it empty. The command ""
# stands for the program itself, and the options "options" and "arguments" for what they say.
_ibatlas_offers() {
  offers=
  case "$1 $2" in
# @offers@
  esac
}

_ibatlas() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command='' offers
  ((COMP_CWORD == 1)) || command=${COMP_WORDS[1]}
  # Bash splits --format=json at the equals sign.
  [[ $word != = ]] || word=
  [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}

  offers=
  [[ $before != -* ]] || _ibatlas_offers "$command" "$before"
  if [[ -z $offers && $word == -* ]]; then
    _ibatlas_offers "$command" options
  elif [[ -z $offers ]]; then
    _ibatlas_offers "$command" arguments
  fi

  local words='' files=() offer
  for offer in $offers; do
    case $offer in
      :file) files=(-f) ;;
      :folder) files=(-d) ;;
      :text) ;;
      *) words+=" $offer" ;;
    esac
  done
  ((${#files[@]} == 0)) || compopt -o filenames 2>/dev/null
  mapfile -t COMPREPLY < <(compgen "${files[@]}" -W "$words" -- "$word")
}

complete -F _ibatlas ibatlas
