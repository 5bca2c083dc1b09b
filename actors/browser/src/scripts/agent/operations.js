// Generated from each `operations!` in the Rust source, by `UPDATE_GENERATED=1 scripts/test declarations`.

import { activateAsReader } from './reveal.js';
import { aim } from './aim.js';
import { aimThrough } from './aim.js';
import { awaitChange } from './brief-operations.js';
import { awaitFiles } from './uploads.js';
import { awaitLoad } from './vitals.js';
import { awaitPersonSteps } from './person-steps.js';
import { begin } from './settle.js';
import { beginScript } from './brief-operations.js';
import { beginUpload } from './uploads.js';
import { boxOf } from './metrics.js';
import { boxesThrough } from './usable.js';
import { cancelChooser } from './uploads.js';
import { cellState } from './cells.js';
import { checkField } from './brief-operations.js';
import { chipFor } from './choices.js';
import { closeRecords } from './records.js';
import { closeSearchOfList } from './list-search.js';
import { compareChoices } from './choices.js';
import { continueView } from './views.js';
import { describeForFlow } from './recognize.js';
import { dragCourse } from './drop-point.js';
import { dragProgress } from './drag.js';
import { dropFocus } from './dismiss.js';
import { dropOn } from './drag.js';
import { editableBody } from './focus.js';
import { editorSelection } from './code-editors.js';
import { editorView } from './code-editors.js';
import { endGuard } from './click-guard.js';
import { endScriptedDrag } from './drag.js';
import { extract } from './extract.js';
import { fetchFile } from './pdfs.js';
import { fieldOfPopup } from './dismiss.js';
import { fileInput } from './uploads.js';
import { filesTaken } from './uploads.js';
import { findAndAim } from './aim.js';
import { findNext } from './next-control.js';
import { focusBox } from './character-boxes.js';
import { focusCell } from './cells.js';
import { focusCodeEditor } from './fields.js';
import { focusOn } from './focus.js';
import { focusSegment } from './segments.js';
import { focused } from './focus.js';
import { giveFiles } from './uploads.js';
import { giveFolder } from './uploads.js';
import { gripThumb } from './sliders.js';
import { hasLongList } from './sieve.js';
import { hasServiceWorker } from './brief-operations.js';
import { hideHighlights } from './highlight.js';
import { highlight } from './highlight.js';
import { holdsValue } from './choices.js';
import { ignoresChoice } from './lookup.js';
import { inheritRefs } from './succession.js';
import { innerScrollers } from './metrics.js';
import { insertText } from './character-boxes.js';
import { inspect } from './field-values.js';
import { isCutShort } from './settle.js';
import { isDraggable } from './drag.js';
import { isReaderOnly } from './reveal.js';
import { isUntouched } from './settle.js';
import { layoutOf } from './styles.js';
import { leadsOn } from './next-control.js';
import { listState } from './lookup.js';
import { listeningAncestors } from './styles.js';
import { locate } from './locate.js';
import { locatorOf } from './locators.js';
import { markNext } from './next-control.js';
import { marksOf } from './choices.js';
import { matchStrictly } from './strict.js';
import { metrics } from './metrics.js';
import { moveScriptedDrag } from './drag.js';
import { nextFrame } from './settle.js';
import { nextRevealer } from './reveal.js';
import { noteBeforeTyping } from './dismiss.js';
import { obstacleTo } from './obstacles.js';
import { offerPaste } from './clipboard.js';
import { openRecords } from './records.js';
import { openSearchOfList } from './list-search.js';
import { openView } from './views.js';
import { openerOf } from './lookup.js';
import { outline } from './views.js';
import { pauseDrag } from './drop-point.js';
import { planDrop } from './drop-point.js';
import { planSegments } from './segments.js';
import { planSlider } from './sliders.js';
import { pointAt } from './aim.js';
import { prepareField } from './fields.js';
import { presented } from './metrics.js';
import { propertyFacts } from './styles.js';
import { read } from './read.js';
import { readField } from './field-values.js';
import { readProperty } from './strict.js';
import { readRecords } from './records.js';
import { readSegments } from './segments.js';
import { readThumb } from './sliders.js';
import { recognize } from './recognize.js';
import { sawKey } from './settle.js';
import { scrollPercent } from './scroll.js';
import { scrollRegion } from './scroll.js';
import { scrollToElement } from './scroll.js';
import { searchOn } from './list-search.js';
import { seekOption } from './lookup.js';
import { seenOptions } from './lookup.js';
import { selectNative } from './options.js';
import { selectPhrase } from './selecting.js';
import { selectedLabels } from './options.js';
import { settle } from './settle.js';
import { showDrop } from './drop-point.js';
import { shows } from './shown.js';
import { sidewaysOverflow } from './overflow.js';
import { similar } from './locate.js';
import { splitAtPhrase } from './selecting.js';
import { startScriptedDrag } from './drag.js';
import { storageItems } from './items.js';
import { trackEnds } from './sliders.js';
import { unlistedEffects } from './settle.js';
import { usableBoxes } from './usable.js';
import { valuesOf } from './field-values.js';
import { virtualLists } from './list-search.js';
import { visibleFrames } from './locate.js';
import { vitals } from './vitals.js';
import { wasStoppedAtFrame } from './aim.js';
import { watchDrag } from './drag.js';
import { wayToDismiss } from './dismiss.js';
import { widgetKind } from './widgets.js';

/** @type {import('./operation-types.js').Operations} */
export const OPERATIONS = {
  activateAsReader,
  aim,
  aimThrough,
  awaitChange,
  awaitFiles,
  awaitLoad,
  awaitPersonSteps,
  begin,
  beginScript,
  beginUpload,
  boxOf,
  boxesThrough,
  cancelChooser,
  cellState,
  checkField,
  chipFor,
  closeRecords,
  closeSearchOfList,
  compareChoices,
  continueView,
  describeForFlow,
  dragCourse,
  dragProgress,
  dropFocus,
  dropOn,
  editableBody,
  editorSelection,
  editorView,
  endGuard,
  endScriptedDrag,
  extract,
  fetchFile,
  fieldOfPopup,
  fileInput,
  filesTaken,
  findAndAim,
  findNext,
  focusBox,
  focusCell,
  focusCodeEditor,
  focusOn,
  focusSegment,
  focused,
  giveFiles,
  giveFolder,
  gripThumb,
  hasLongList,
  hasServiceWorker,
  hideHighlights,
  highlight,
  holdsValue,
  ignoresChoice,
  inheritRefs,
  innerScrollers,
  insertText,
  inspect,
  isCutShort,
  isDraggable,
  isReaderOnly,
  isUntouched,
  layoutOf,
  leadsOn,
  listState,
  listeningAncestors,
  locate,
  locatorOf,
  markNext,
  marksOf,
  matchStrictly,
  metrics,
  moveScriptedDrag,
  nextFrame,
  nextRevealer,
  noteBeforeTyping,
  obstacleTo,
  offerPaste,
  openRecords,
  openSearchOfList,
  openView,
  openerOf,
  outline,
  pauseDrag,
  planDrop,
  planSegments,
  planSlider,
  pointAt,
  prepareField,
  presented,
  propertyFacts,
  read,
  readField,
  readProperty,
  readRecords,
  readSegments,
  readThumb,
  recognize,
  sawKey,
  scrollPercent,
  scrollRegion,
  scrollToElement,
  searchOn,
  seekOption,
  seenOptions,
  selectNative,
  selectPhrase,
  selectedLabels,
  settle,
  showDrop,
  shows,
  sidewaysOverflow,
  similar,
  splitAtPhrase,
  startScriptedDrag,
  storageItems,
  trackEnds,
  unlistedEffects,
  usableBoxes,
  valuesOf,
  virtualLists,
  visibleFrames,
  vitals,
  wasStoppedAtFrame,
  watchDrag,
  wayToDismiss,
  widgetKind,
};
