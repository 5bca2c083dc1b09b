import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { stored } from '../lib/check.js';
import { USER } from '../lib/programs.js';

/** Signs in on the way to a page of the dashboard. */
async function open(agent, { url }, page) {
  await agent.go(`${url}/wp-login.php?redirect_to=${url}/wp-admin/${page}`);
  await agent.fill(['textbox "Username', USER.name], ['textbox "Password"', USER.password]);
  await agent.click('button "Log In"');
}

export const tasks = {
  async 'write a post of two paragraphs'(agent, blog) {
    await open(agent, blog, 'post-new.php');
    await agent.click('button "Close dialog"');
    await agent.type('textbox "Add title"', 'Spring opening');
    await agent.press('Enter');
    await agent.type('textbox "Empty block', 'We open on Monday.');
    await agent.press('Enter');
    await agent.type('textbox "Empty block', 'Bring your own rope.');
    await agent.click('button "Publish"');
    await agent.click('button "Publish" [ref');
    const content = () =>
      blog.query("select post_content from wp_posts where post_title = 'Spring opening' and post_status = 'publish'");
    await stored(() => content().match(/<p>.*<\/p>/g), ['<p>We open on Monday.</p>', '<p>Bring your own rope.</p>']);
  },

  async 'retitle a post by quick edit'(agent, blog) {
    await open(agent, blog, 'edit.php');
    await agent.hover('link "“Winter hours” (Edit)"');
    await agent.click('button "Quick edit “Winter hours” inline"');
    await agent.fill(['textbox "Title"', 'Short hours'], ['checkbox "Boats"', 'true']);
    await agent.click('button "Update"');
    await agent.see('“Short hours” (Edit)');
    const filed = `select name from wp_posts join wp_term_relationships on object_id = ID
      join wp_term_taxonomy using (term_taxonomy_id) join wp_terms using (term_id)
      where post_title = 'Short hours' order by name`;
    await stored(() => blog.query(filed), 'Boats\nUncategorized');
  },

  async 'mark a comment as spam by a row action that shows on hover'(agent, blog) {
    await open(agent, blog, 'edit-comments.php?comment_status=approved');
    await agent.click('button "Mark this comment as spam"', { after: 'A WordPress Commenter' });
    await stored(() => blog.query("select comment_ID from wp_comments where comment_approved = 'spam'"), '1');
  },

  async 'add a tag by way of a submenu that shows on hover'(agent, blog) {
    await open(agent, blog, 'profile.php');
    await agent.click('link "Tags"');
    await agent.type('textbox "Name"', 'Moorings');
    await agent.click('button "Add New Tag"');
    const tags = "select name from wp_terms join wp_term_taxonomy using (term_id) where taxonomy = 'post_tag'";
    await stored(() => blog.query(tags), 'Moorings');
  },

  async 'move a post to the bin by a bulk action'(agent, blog) {
    await open(agent, blog, 'edit.php');
    await agent.click('checkbox "Select Old price list"');
    await agent.select('combobox "Select bulk action"', 'Move to Trash');
    await agent.click('button "Apply"');
    await stored(() => blog.query("select post_title from wp_posts where post_status = 'trash'"), 'Old price list');
  },

  async 'approve a comment and answer it'(agent, blog) {
    await open(agent, blog, 'edit-comments.php?comment_status=moderated');
    await agent.onText('hover', 'Is the gate open?');
    await agent.click('button "Reply to this comment"');
    await agent.type('textbox "Comment"', 'Until four.');
    await agent.click('button "Approve and Reply"');
    const thread = "select comment_content from wp_comments where comment_approved = '1' and comment_ID > 1";
    await stored(() => blog.query(thread), 'Is the gate open?\nUntil four.');
  },

  async 'change the tagline'(agent, blog) {
    await open(agent, blog, 'profile.php');
    await agent.click('link "Settings"');
    await agent.type('textbox "Tagline"', 'News from the quay');
    await agent.click('button "Save Changes"');
    const tagline = "select option_value from wp_options where option_name = 'blogdescription'";
    await stored(() => blog.query(tagline), 'News from the quay');
  },

  async 'upload a file to the library'(agent, blog) {
    const path = join(blog.workspace, 'tides.txt');
    writeFileSync(path, 'High water at noon.\n');
    await open(agent, blog, 'media-new.php');
    await agent.click('button "Select Files"');
    await agent.act('file_upload', () => ({ paths: [path] }));
    await stored(() => blog.query("select post_title from wp_posts where post_type = 'attachment'"), 'tides');
  },
};
